"""What the compiler makes of the GEMM rungs. tests/gpu checks their results."""

import pytest

from warpbook import WarpbookError
from warpbook.measuring import disassemble
from warpbook.models import Tiling
from warpbook.ops import Gemm, ladder, rung

pytestmark = pytest.mark.usefixtures("nvrtc")


def plan(kernel, case):
    return kernel.plan(*case.arguments.values())


def test_eight_loads_become_two():
    loads = [disassemble(rung(n), Gemm(4096), "sm_90").main_loop().only("LDG") for n in (5, 6)]
    assert [each.opcodes for each in loads] == [{"LDG.E": 8}, {"LDG.E.128": 2}]


@pytest.mark.parametrize("label", ladder())
@pytest.mark.slow
def test_a_rung_has_the_one_signature_and_is_plain_fp32_in_registers(label):
    kernel = ladder()[label]
    for case in (Gemm(4096), Gemm(4097)):
        launch = plan(kernel, case)
        assert [each.name for each in launch.interface.parameters] == list(case.arguments)
        assert launch.compile("sm_90").local_bytes == 0
        sass = disassemble(kernel, case, "sm_90")
        assert len(sass.main_loop().only("FFMA")) > 0
        assert len(sass.only("HMMA", "HGMMA")) == 0


@pytest.mark.slow
@pytest.mark.parametrize("arch", ["sm_75", "sm_80", "sm_120"])
def test_every_rung_compiles_for_other_gpus(arch):
    for kernel in ladder().values():
        assert plan(kernel, Gemm(4096)).compile(arch).registers > 0


@pytest.mark.parametrize("case", [Gemm(129, 128, 8), Gemm(128, 132, 8), Gemm(128, 128, 12)])
def test_only_the_aligned_case_drops_its_checks(case):
    assert "ALIGNED = true" in plan(rung(6), Gemm(128, 128, 8)).unit.source
    assert "ALIGNED = false" in plan(rung(6), case).unit.source


def test_a_pinned_constant_wins_over_the_sources_rule():
    pinned = rung(6).with_constants(ALIGNED=False)
    assert "ALIGNED = false" in plan(pinned, Gemm(4096)).unit.source


def test_the_tiling_model_agrees_with_the_compiler():
    sizes = {"BM": 64, "BN": 128, "BK": 16, "TM": 16, "TN": 4}
    launch, model = plan(rung(6).with_constants(**sizes), Gemm(256)), Tiling(**sizes)
    assert (launch.threads, launch.compile().shared_bytes) == (model.threads, model.shared_bytes)
    assert Tiling(64, 128, 8, 8, 4).problem == "uneven loads"
    with pytest.raises(WarpbookError, match="share tiles evenly"):
        rung(6).with_constants(BM=64, TN=4).compile()


def test_a_students_copy_does_not_replace_the_rung(course):
    (course / "kernels/gemm/05_mine.cu").write_text("")
    assert rung(5).filename == "05_tiling_2d.cu"
    with pytest.raises(WarpbookError, match="no rung 11"):
        rung(11)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: disassemble(rung(6)), "sets ALIGNED from its arguments"),
        (lambda: disassemble(rung(6), "sm_80"), "needs a case"),
        (lambda: disassemble(rung(6), Gemm(128, dtype="float16")), "`A`.* points to `float`"),
        (lambda: rung(6).compile(90), "arch must look like"),
        (lambda: rung(6).with_constants(BK=16, TM=16, TN=2).compile(), "floats move in fours"),
    ],
)
def test_a_slip_names_its_cause(call, cause):
    with pytest.raises(WarpbookError, match=cause):
        call()
