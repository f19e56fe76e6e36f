"""`%%cuda`, typed into a real IPython shell."""

import re
import sys

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from warpbook import Kernel, Operator, WarpbookError, check, paths
from warpbook.compiler import toolkit
from warpbook.errors import CompileError, FaultError, UnavailableError
from warpbook.judge import catalogue

pytestmark = pytest.mark.usefixtures("nvrtc", "no_gpu", "quick_judge")

SCALE = """\
// @grid  ceil_div(n, 256)
// @block 256
__global__ void scale(int n, const float* x, float* y) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}
"""
BROKEN = SCALE.replace("2 * x", "2 * z")
UNGUARDED = SCALE.replace("if (i < n) ", "")
TEMPLATE = "template <class T, int N> __global__ void fill(T* x) { x[0] = N; }\n"
DOUBLE = Operator("n, x[n] -> y[n]", lambda x: 2 * x)


@pytest.fixture(scope="module")
def one_shell(tmp_path_factory):
    config = Config({"HistoryManager": {"enabled": False}})
    folder = str(tmp_path_factory.mktemp("ipython"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # which IPython replaces
        shell = InteractiveShell(config=config, ipython_dir=folder)
    shell.run_cell("%load_ext warpbook").raise_error()
    return shell


@pytest.fixture
def shell(one_shell):
    before = dict(one_shell.user_ns)
    yield one_shell
    one_shell.user_ns.clear()
    one_shell.user_ns.update(before)


def run(shell, cell):
    outcome = shell.run_cell(cell)
    outcome.raise_error()
    return outcome.result


def scaled(kernel, n=3):
    y = np.zeros(n, "float32")
    kernel.run(n, np.arange(n, dtype="float32"), y)
    return y.tolist()


def filled(kernel, dtype):
    x = np.zeros(1, dtype)
    kernel(1, 1, (x,))
    return x[0]


def test_each_kernel_gets_a_variable_and_the_source_can(shell):
    said = run(shell, f"%%cuda SOURCE\n{SCALE}__global__ void one(int* x) {{ x[0] = 1; }}")
    assert str(said) == "Defined `SOURCE`, `scale` and `one`."
    assert scaled(shell.user_ns["scale"]) == [0, 2, 4]
    assert filled(shell.user_ns["one"], "int32") == 1
    assert shell.user_ns["SOURCE"].startswith(f"\n{SCALE}")


@pytest.mark.parametrize("start", ["%%cuda\n", "\n \n  %%cuda\t\r\n\n"])
def test_the_recording_key_is_a_plain_strings(shell, start):
    run(shell, start + SCALE)
    assert shell.user_ns["scale"].key() == Kernel(SCALE, "scale").key()


def test_ipython_changes_neither_the_body_nor_the_line(shell):
    body = (
        "    // {x} $x \f ?\n    template <class... T> __global__ void k(T\n    ... x) {}\n"
        "    void host() { k<<<1, 1\n    >>>(1); }\n  \t\n/*\n   ...: 1\n%who\n!ls\n*/"
    )
    body = f"#if 0\n{body}\n#endif\n"
    run(shell, "x = 5")
    run(shell, f"%%cuda S '-DA={{x}}' -DB=$x\n{body}{SCALE}")
    assert shell.user_ns["S"] == f"\n{body}{SCALE}"
    assert shell.user_ns["scale"].options == ("-DA={x}", "-DB=$x")


def test_a_terminal_waits_for_the_rest_of_the_cell(shell):
    assert shell.check_complete("%%cuda\n__global__ void k() {")[0] == "incomplete"


@pytest.mark.parametrize("above", [0, 2])
def test_errors_faults_and_verdicts_give_the_editors_line(shell, above):
    start, line = "\n" * above + "%%cuda", 7 + above
    with pytest.raises(CompileError, match=f'\nline {line}: error: identifier "z"'):
        run(shell, f"{start}\n\n{BROKEN}")
    shell.user_ns["double"] = DOUBLE
    assert run(shell, f"{start} --check double\n\n{UNGUARDED}").lines == (line,)
    with pytest.raises(FaultError, match=rf"\b{line}\b.*y\[i\] = 2"):
        scaled(shell.user_ns["scale"])


def test_a_compile_error_shows_no_traceback_and_no_file(shell, capsys):
    assert not shell.run_cell(f"%%cuda\n{BROKEN}").success
    shown = capsys.readouterr().out
    assert shown.startswith("CompileError: this cell does not compile")
    assert not re.search(r"Traceback|\.py|\.cu", shown)


@pytest.mark.parametrize(
    "body",
    [
        TEMPLATE.replace("T* x", "Nothing* x"),
        TEMPLATE.replace("}", ""),
        "__device__ int f() { return nothing; }",
        SCALE + "__global__ void second() { nothing; }",
        '__global__ void k() { asm volatile("nonsense;"); }',
    ],
)
def test_every_part_of_a_cell_is_compiled_at_once(shell, body):
    with pytest.raises(CompileError, match="does not compile"):
        run(shell, f"%%cuda SOURCE\n{body}")


@pytest.mark.parametrize(
    "cell",
    [
        f"%%cuda S\n{BROKEN}",
        f"%%cuda S\n{SCALE.replace('__global__', '__global_')}",
        f"%%cuda S\n{SCALE.replace('scale(', 'scale ')}",
        f"%%cuda S oops\n{SCALE}",
        f"%%cuda S '\n{SCALE}",
        f"%%cuda S --check nothing\n{SCALE}",
    ],
)
def test_a_failed_cell_leaves_no_older_code_in_use(shell, cell):
    run(shell, f"%%cuda S\n{SCALE}")
    run(shell, f"%%cuda first=scale\n{SCALE}")
    with pytest.raises(WarpbookError):
        run(shell, cell)
    assert shell.user_ns.keys() & {"S", "scale", "first"} == {"first"}


def test_a_failed_cell_forgets_a_renamed_kernel_and_spares_its_namesake(shell):
    for line in ("", "second=scale"):
        run(shell, f"%%cuda {line}\n{SCALE}")
    run(shell, f"%%cuda\n{SCALE.replace('scale', 'sum')}")
    assert not shell.run_cell(f"%%cuda second=scale\n{BROKEN}").success
    assert not shell.run_cell(f"%%cuda\n{BROKEN.replace('scale', 'sum')}").success
    assert shell.user_ns.keys() & {"scale", "second", "sum_kernel"} == {"scale"}


def test_a_cell_that_only_calls_a_namesake_leaves_the_kernel_alone(shell):
    run(shell, f"%%cuda\n{SCALE}")
    calls = "Sizer s; *x = s.scale(1) + (&s)->scale(2); s.scale(3);"
    struct = "struct Sizer { struct { float operator()(int n) { return n; } } scale; };"
    run(shell, f"%%cuda\n{struct}\n__global__ void other(float* x) {{ {calls} }}")
    assert {"scale", "other"} <= shell.user_ns.keys()


@pytest.mark.parametrize("name", ["sum", "lambda", "check"])
def test_a_kernel_does_not_take_a_name_that_python_has(shell, name):
    shell.user_ns["check"] = check
    for factor in "23":
        said = run(shell, "%%cuda\n" + SCALE.replace("scale", name).replace("2 *", f"{factor} *"))
        assert f"`{name}` is taken, so that kernel is `{name}_kernel`" in str(said)
    assert scaled(shell.user_ns[f"{name}_kernel"]) == [0, 3, 6]
    assert shell.user_ns.get(name, check) is check


def test_a_renamed_kernel_does_not_take_its_neighbours_name(shell):
    run(shell, "%%cuda\n__global__ void sum() {}\n__global__ void sum_kernel() {}")
    assert shell.user_ns["sum_kernel"].name == "sum_kernel"
    assert shell.user_ns["sum_kernel_kernel"].name == "sum"


def test_a_template_is_named_on_the_first_line_and_a_namespace_may_be(shell):
    body = TEMPLATE + "namespace ops { __global__ void one(int* x) { x[0] = 1; } }"
    said = str(run(shell, f"%%cuda\n{body}"))
    assert "`fill=fill<float>`" in said and "fill" not in shell.user_ns
    assert filled(shell.user_ns["one"], "int32") == 1
    with pytest.raises(CompileError, match='line 2: error: identifier "M"'):
        run(shell, f"%%cuda a=fill<int,3>\n{body.replace('= N', '= M')}")
    said = run(shell, f'%%cuda a=fill<int,3> b="fill<float, 4>" one=ops::one\n{body}')
    assert str(said) == "Defined `a`, `b` and `one`."
    kinds = {"a": "int32", "b": "float32", "one": "int32"}
    assert [filled(shell.user_ns[name], kind) for name, kind in kinds.items()] == [3, 4, 1]


def test_a_headers_declarations_get_no_variables(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.cuh").write_text("__global__ void other(int n);")
    assert str(run(shell, f'%%cuda\n#include "mine.cuh"\n{SCALE}')) == "Defined `scale`."


def test_options_reach_the_compiler_and_the_judge(shell):
    shell.user_ns["double"] = DOUBLE
    body = SCALE.replace("2 *", "FACTOR *")
    assert run(shell, f"%%cuda -DFACTOR=2 --check=double\n{body}").passed
    assert run(shell, f"%%cuda --check double -DFACTOR=5\n{body}").cause == "wrong-output"
    assert scaled(shell.user_ns["scale"]) == [0, 5, 10]
    solution = catalogue.find("f1_fuse").solution.read_text().replace("sinf(", "SINE(")
    assert run(shell, f"%%cuda --check f1_fuse -DSINE=sinf\n{solution}").passed


def test_warnings_are_shown_once_and_as_text(shell):
    said = run(shell, f"%%cuda\n{TEMPLATE}{SCALE}__global__ void k() {{ int spare; /* <b> */ }}")
    assert str(said).count("line 9: warning") == 1
    assert "&lt;b&gt;" in said.html() and "<b>" not in said.html()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-D TILE", "cannot read `TILE`"),
        ("a=fill<int, 3>", "needs quotation marks"),
        ("--check", "takes one exercise"),
        ("--check a --check b", "takes one exercise"),
        ("--check f1_fus", "no variable `f1_fus` holds .* There are: puzzle_areas"),
        ("--check l7_1_diagnoses", "is a worksheet"),
        ("--check decoder -DA=1", "judged without compiler options"),
        ("scale", "both the source and a kernel"),
        ("a a=scale", "two meanings"),
        ("print", "already means something else"),
        ("double=scale", "already means something else"),
        ("a=scal", "no __global__ function `scal`. It has: scale"),
        ("--chek", "unrecognized option --chek"),
    ],
)
def test_a_mistake_in_the_first_line_is_explained(shell, line, message):
    shell.user_ns["double"] = DOUBLE
    with pytest.raises(WarpbookError, match=message):
        run(shell, f"%%cuda {line}\n{SCALE}")
    assert shell.user_ns["double"] is DOUBLE


def test_a_cell_with_no_kernel_needs_a_name(shell):
    body = "__device__ int f() { return 1; }"
    assert str(run(shell, f"%%cuda HELPERS\n{body}")) == "Defined `HELPERS`."
    with pytest.raises(WarpbookError, match="found no __global__ function"):
        run(shell, f"%%cuda\n{body}")


def test_an_answer_is_judged_and_saved_as_check_would(shell, work_folder):
    exercise, saved = catalogue.find("f1_fuse"), work_folder / "f1_fuse.cu"
    assert run(shell, f"%%cuda --check f1_fuse\n{exercise.starter_text}").cause == "not-yet"
    assert not saved.exists()

    solution = exercise.solution.read_text()
    broken = solution.replace("sinf(", "sine(")
    with pytest.raises(CompileError, match=r"(?s)failed \(compile\).*Saved as work/f1_fuse.cu"):
        run(shell, f"%%cuda --check f1_fuse\n{broken}")
    assert saved.read_text() == f"\n{broken}" and "fuse" not in shell.user_ns

    shell.user_ns["mine"] = exercise
    verdict = run(shell, f"%%cuda --check mine\n{solution}")
    assert verdict.passed and str(verdict) == str(check("f1_fuse", f"\n{solution}"))
    assert saved.read_text() == f"\n{solution}" and shell.user_ns["fuse"].name == "fuse"


@pytest.mark.slow
def test_an_operator_keeps_its_name_and_is_told_which_kernel_to_judge(shell, work_folder):
    shell.user_ns["scale"] = DOUBLE
    assert "that kernel is `scale_kernel`" in str(run(shell, f"%%cuda --check scale\n{SCALE}"))
    both = SCALE + SCALE.replace("scale", "triple").replace("2 *", "3 *")
    with pytest.raises(WarpbookError, match="`%%cuda mine=scale --check scale`"):
        run(shell, f"%%cuda --check scale\n{both}")
    assert run(shell, f"%%cuda mine=scale --check scale\n{both}").passed
    assert not run(shell, f"%%cuda mine=triple --check scale\n{both}").passed
    assert not work_folder.exists()


def test_with_no_compiler_the_cell_shows_and_defines_the_same(shell, monkeypatch):
    def absent():
        raise UnavailableError("compiling CUDA needs NVRTC")

    monkeypatch.setattr(toolkit, "nvrtc", absent)
    body = SCALE.replace("2 *", "17 *")  # which no other test has compiled
    assert str(run(shell, f"%%cuda S\n{body}")) == "Defined `S` and `scale`."
    assert shell.user_ns["scale"].key() == Kernel(body, "scale").key()
    with pytest.raises(UnavailableError):
        scaled(shell.user_ns["scale"])


def test_the_manuals_cells_run(shell):
    page = (paths.root() / "docs" / "cuda_cells.md").read_text("utf-8")
    results = [run(shell, cell) for cell in re.findall(r"```(?:python|cuda)\n(.*?)```", page, re.S)]
    assert str(results[1]) == "Defined `scale`." and results[2].tolist() == [2.5] * 4
    assert results[4].passed


@pytest.mark.slow
def test_every_starter_can_stand_in_a_cell(shell):
    for name, suffix in catalogue.suffixes().items():
        if suffix == ".cu":
            starter = catalogue.find(name).starter_text
            assert run(shell, f"%%cuda --check {name}\n{starter}").cause == "not-yet", name


def test_the_kernels_of_a_cell_share_its_constants(shell):
    reads = "__global__ void {}(int* x) {{ x[0] = {} * gain; }}\n"
    run(shell, "%%cuda\n__constant__ int gain;\n" + reads.format("one", 1) + reads.format("two", 2))
    shell.user_ns["one"].variables["gain"] = 21
    assert filled(shell.user_ns["two"], "int32") == 42
