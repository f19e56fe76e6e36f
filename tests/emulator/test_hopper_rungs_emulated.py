"""The Hopper rungs on ragged shapes, whole, and with each wait, fence or release deleted."""

import shutil

import ml_dtypes
import numpy as np
import pytest

from warpbook import Kernel, paths
from warpbook.measuring.case import Trial
from warpbook.ops import Attention, Gemm, hopper_attention_ladder, hopper_ladder

pytestmark = pytest.mark.usefixtures("nvrtc")

RUNGS = {
    f"{name} {number}": kernel
    for name, ladder in (("gemm", hopper_ladder()), ("attention", hopper_attention_ladder()))
    for number, kernel in enumerate(ladder.values(), 1)
}
GEMMS = [name for name in RUNGS if name.startswith("gemm")]
ATTENTIONS = [name for name in RUNGS if name.startswith("attention")]
# More steps than a ring has stages, and more than one tile or job for a persistent block.
RAGGED = {
    "gemm": Gemm(130, 456, 328, "bfloat16"),
    "attention": Attention(390, 64, causal=True, dtype="bfloat16"),
}


def plan(kernel, args):
    is_persistent = "sm_count" in kernel.source
    grid = 2 if "CLUSTER" in kernel.source else 1
    return (kernel.with_geometry(grid=grid) if is_persistent else kernel).plan(*args)


def emulate(kernel, case):
    trial, reports = Trial(case, np), []
    args = tuple(trial.values.values())
    problem = trial.judge(lambda: reports.append(plan(kernel, args).emulate(args))).problem
    return reports[0], problem


@pytest.mark.parametrize("shape", [(1, 8, 8), (127, 248, 56), (260, 264, 328)], ids=str)
@pytest.mark.parametrize("name", GEMMS)
def test_a_matmul_is_exact_on_small_integers(name, shape):
    (M, N, K), random = shape, np.random.default_rng(0)
    A, B = (random.integers(-1, 2, size).astype("f4") for size in ((M, K), (K, N)))
    guarded = np.full((M + 2, N), np.nan, ml_dtypes.bfloat16)
    args = (M, N, K, A.astype(guarded.dtype), B.astype(guarded.dtype), guarded[1:-1])
    report = plan(RUNGS[name], args).emulate(args)
    assert report.faults == ()
    assert (guarded[1:-1] == (A @ B).astype(guarded.dtype)).all()
    assert np.isnan(guarded[[0, -1]]).all()
    assert report.stored[5].total == 2 * M * N


@pytest.mark.parametrize(
    "case",
    [
        RAGGED["attention"],
        Attention(1, 64, dtype="bfloat16"),
        Attention(129, 128, 1, 4, 2, dtype="bfloat16"),
    ],
    ids=str,
)
@pytest.mark.parametrize("name", ATTENTIONS)
@pytest.mark.slow
def test_attention_matches_float64(name, case):
    report, problem = emulate(RUNGS[name], case)
    assert (report.faults, problem) == ((), "")


def among(kind, *numbers):
    return [f"{kind} {number}" for number in numbers]


TMA_STORES = among("gemm", 5, 6, 7) + ATTENTIONS
# The file that loses it, or "" for the rung's own; the text; the rungs; the first fault's detail.
DELETIONS = [
    ("", "full.wait(step % 2);", ["gemm 1", "attention 1"], "unwaited-copy"),
    ("", "queries_full.wait(0);", ["attention 1"], "unwaited-copy"),
    ("", "__syncthreads();  // nobody", ["gemm 1"], "before-init"),
    ("", "__syncthreads();  // nobody", ["attention 1"], "early-refill"),
    ("", "__syncthreads();\n", ["gemm 2", "attention 4"], "before-init"),
    ("", "sync_cluster();", ["gemm 6"], "before-init"),
    ("", "wait_for_multiplies<0>(upper, lower);", ["gemm 1", "gemm 2"], "early-refill"),
    ("", "wait_for_multiplies<0>(sums);", among("gemm", 3, 4, 5, 6, 7), "early-refill"),
    ("", "wait_for_multiplies<0>(scores);", among("attention", 1, 2, 3), "unwaited-multiply"),
    ("", "wait_for_multiplies<1>(scores);", among("attention", 3, 4), "unwaited-multiply"),
    ("", "wait_for_multiplies<0>(out, weights);", ["attention 4"], "early-refill"),
    ("", "ring.release(step);", among("gemm", 2, 3), "deadlock"),
    ("", "ring.release(turn);", among("gemm", 4, 5), "deadlock"),
    ("", "release_to_cluster<CLUSTER>(ring, turn);", among("gemm", 6, 7), "deadlock"),
    ("", "Vs.release(step);", ["attention 2"], "deadlock"),
    ("", "Ks.release(step);", ["attention 3"], "deadlock"),
    ("", "Qs.release(done);", ["attention 4"], "deadlock"),
    ("", "baton.pass();", ["attention 4"], "deadlock"),
    ("", "wait_for_releases(ring, turn);", among("gemm", 6, 7), "early-exit"),
    ("", "wait_for_stores<0>();", ["gemm 5", "attention 2"], "early-exit"),
    ("ring.cuh", "full[s].wait(lap % 2);", ["gemm 3", "gemm 7", "attention 2"], "unwaited-copy"),
    (
        "ring.cuh",
        "empty[s].wait((lap + 1) % 2);",
        ["gemm 4", "gemm 6", "attention 3"],
        "early-refill",
    ),
    ("epilogue.cuh", "__syncwarp();\n#pragma", ["gemm 5"], "unwaited-store"),
    ("epilogue.cuh", "show_writes_to_tma();", TMA_STORES, "proxy-fence"),
    (
        "epilogue.cuh",
        "wait_for_stores<(N > PANEL)>();",
        ["gemm 7", "attention 4"],
        "unwaited-store",
    ),
    (
        "wgmma.cuh",
        'asm volatile("wgmma.fence.sync.aligned;" ::: "memory");',
        among("gemm", 1, 2, 3, 4),
        "wgmma-fence",
    ),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "header", "text", "detail"),
    [
        pytest.param(name, header, text, detail, id=f"{name}, {text.strip()[:32]}")
        for header, text, names, detail in DELETIONS
        for name in names
    ],
)
def test_a_deletion_is_named(name, header, text, detail, tmp_path):
    kernel = RUNGS[name]
    shutil.copytree(paths.root() / "kernels" / "include", tmp_path, dirs_exist_ok=True)
    (tmp_path / "rung.cu").write_text(kernel.source)
    edited = tmp_path / (header or "rung.cu")
    assert text in edited.read_text()
    edited.write_text(edited.read_text().replace(text, ";" + text.rpartition(";")[2]))
    broken = Kernel.from_file(tmp_path / "rung.cu", kernel.name, kernel.options)
    report, _ = emulate(broken, RAGGED[kernel.name])
    assert report.faults[0].detail == detail, report.faults[0]
    assert report.faults[0].lines
