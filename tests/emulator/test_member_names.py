"""Faults of mbarriers and TMA name the members of shared structs, as the source does."""

import numpy as np
import pytest

from warpbook import Kernel
from warpbook.emulator import loading

pytestmark = pytest.mark.usefixtures("nvrtc")

SOURCE = """\
#include "ring.cuh"
struct Stage { int tag; float As[2][4]; };
struct Base { short first; };
struct Shared : Base { Ring<Stage, 2> ring; Barrier full[3]; union { float a[2]; int b[2]; }; };
__global__ void k(float* y) {
  %s
  auto& own = *reinterpret_cast<Shared*>(&shared);
  own.ring.init(1), own.full[2].init(1);
  %s
}"""
DYNAMIC, STATIC = "extern __shared__ Shared shared[];", "__shared__ Shared shared;"
RAW = "extern __shared__ __align__(16) char shared[];"


def faults(declaration, statement):
    kernel = Kernel(SOURCE % (declaration, statement), "k")
    return kernel.emulate(1, 1, (np.zeros(2, "f4"),), shared_mem=160).faults


@pytest.mark.parametrize(
    ("declaration", "statement", "words"),
    [
        (DYNAMIC, "own.ring.take(1);", "of `ring.full[1]` to end"),
        (DYNAMIC, "own.full[2].wait(0);", "of `full[2]` to end"),
        (DYNAMIC, "*y = own.ring.stages[1].As[1][3];", "reads `ring.stages[1].As[1][3]` at"),
        (DYNAMIC, "*y = own.first;", "reads `first` at"),
        (STATIC, "own.ring.take(1);", "of `shared.ring.full[1]` to end"),
        (STATIC, "*y = own.a[1];", "reads `shared.a[1]` at"),
        (RAW, "own.ring.take(1);", "of the barrier at byte 88 of shared `shared` to end"),
    ],
)
def test_a_fault_names_the_member(declaration, statement, words):
    (fault,) = faults(declaration, statement)
    assert words in fault.message


def test_a_harmless_read_of_unset_memory_costs_no_second_build(monkeypatch):
    monkeypatch.setattr(loading, "_shared_types", lambda *_: pytest.fail("it was built again"))
    assert faults(DYNAMIC, "own.a[0] = own.ring.stages[1].As[0][0] + 1;") == ()


@pytest.mark.slow
def test_a_librarys_barrier_is_named_without_its_insides():
    source = """#include <cuda/barrier>
    __global__ void k() {
      __shared__ cuda::barrier<cuda::thread_scope_block> ready[2];
      init(&ready[1], 2);
      ready[1].arrive_and_wait();
    }"""
    (fault,) = Kernel(source, "k").emulate(1, 1, ()).faults
    assert "of `ready[1]` to end" in fault.message
