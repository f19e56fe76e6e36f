"""One compilation serves every plain kernel of a file, and gives what each one's own would."""

import pytest

from warpbook.compiler import nvrtc as compiler
from warpbook.compiler.unit import Unit
from warpbook.errors import CompileError
from warpbook.system import settings

TWO = """extern "C" __global__ void fill(int* x) { int unused; *x = 7; }
__global__ void clear(float* x) { *x = 0; }
"""
FLAGS = ("-lineinfo", compiler.VERBOSE)
pytestmark = pytest.mark.usefixtures("nvrtc")


@pytest.fixture(autouse=True)
def calls(monkeypatch):
    monkeypatch.delenv(settings.COMPILE_CACHE)
    real, made = compiler._result_of, []
    monkeypatch.setattr(compiler, "_result_of", lambda *given: made.append(given) or real(*given))
    return made


def outcome(compile_it, unit, name):
    try:
        output = compile_it(unit, name, "sm_80", FLAGS, "")
    except CompileError as error:
        return str(error)
    return output.ptx, compiler.describe(output, name, "sm_80")


def test_two_kernels_take_one_compilation(tmp_path, calls):
    unit = Unit.gather(TWO, "mine.cu", (), tmp_path)
    symbols = [compiler.run(unit, name, "sm_80").symbol for name in ("fill", "clear")]
    assert symbols == ["fill", "_Z5clearPf"] and len(calls) == 1


@pytest.mark.parametrize(
    "more",
    [
        "",
        "template <int N> __global__ void third(int* x) { *x = N; }",
        "static __global__ void third(int* x) { *x = 3; }",
        "#define OWN static\n;OWN __global__ void third(int* x) { *x = 3; }",
        "namespace inner { __global__ void third(int* x) { *x = 3; } }",
        "#if 0\n__global__ void third(int* x) { *x = 3; }\n#endif",
        "__global__ void third(int* x);",
        "__global__ void clear(int* x) { *x = 0; }",
        "__global__ void third(int* x) { *x = undefined; }",
    ],
)
def test_each_kernel_gets_what_its_own_compilation_gives(more, tmp_path):
    unit = Unit.gather(TWO + more, "mine.cu", (), tmp_path)
    for name in ("fill", "clear", "third"):
        assert outcome(compiler._compile, unit, name) == outcome(compiler._call_nvrtc, unit, name)
