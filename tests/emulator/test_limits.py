"""What the emulator refuses, and that a refusal or an interrupt loses nothing."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from emulating import floats, kernel, marked

from warpbook.emulator import limits
from warpbook.errors import CompileError, LaunchError, TooBigError, UnsupportedError
from warpbook.ops import rung

pytestmark = pytest.mark.usefixtures("nvrtc")

REPLACE = 'asm volatile("tensormap.replace.tile.rank.global.b1024.b32 [%0], 1;" :: "l"(x));'


def number(pattern, error):
    return int(re.search(pattern.replace("#", r"([\d,]+)"), str(error.value))[1].replace(",", ""))


@pytest.mark.parametrize(
    ("body", "options", "name"),
    [
        (REPLACE, ("-arch=sm_90a",), "tensormap.replace"),
        (REPLACE, (), "tensormap.replace"),
        (
            'asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.im2col.mbarrier::complete'
            '_tx::bytes [%0], [%1, {%0, %0, %0}], [%0], {%2};" :: "r"(t), "l"(x), "h"(short(t)));',
            (),
            "cp.async.bulk.tensor",
        ),
        ("y[t] = clock64();", (), "%clock64"),
        ("*(void**)y = malloc(4);", (), "malloc"),
        ('asm("min.xorsign.abs.f32 %0, %1, %1;" : "=f"(y[t]) : "f"(x[t]));', (), "min.xorsign"),
    ],
)
def test_an_instruction_that_is_not_emulated_is_named_with_its_line(body, options, name):
    exotic = kernel(f"y[t] = 1;\n{body}  // here", options=options)
    x, y = floats()
    with pytest.raises(UnsupportedError, match=rf"`{name}\S*` at line {marked(exotic)[0]}\b"):
        exotic.emulate(1, 32, (x, y))
    assert not y.any()


WAIT = """__shared__ Barrier gate;
    if (t == 0) gate.init(32);
    __syncthreads();
    gate.arrive();
    const long long start = clock64();  // here
    """


@pytest.mark.parametrize(
    ("rest", "runs"),
    [
        ("while (!gate.has_ended(0)) if (clock64() - start > 1000) __trap();", True),
        ("gate.wait(0); y[t] = clock64() - start;", False),
        ("gate.wait(0); if (start & 1) y[t] = 1;", False),
        ("gate.wait(0); while (clock64() - start < 1000) {}", False),
    ],
)
def test_a_clock_may_give_a_wait_its_deadline_and_nothing_else(rest, runs):
    timed = kernel(WAIT + rest, before='#include "mbarrier.cuh"')
    if runs:
        assert timed.emulate(1, 32, floats()).faults == ()
        return
    with pytest.raises(UnsupportedError, match=f"`%clock64` at line {marked(timed)[0]}.*no clock"):
        timed.emulate(1, 32, floats())


def test_what_a_gpu_would_refuse_is_refused():
    with pytest.raises(CompileError, match="too much shared"):
        kernel("__shared__ volatile float s[20000]; s[t] = 1;").emulate(1, 32, floats())
    with pytest.raises(LaunchError, match="can have only 232,448"):
        kernel("").emulate(1, 32, floats(), shared_mem=300_000)
    with pytest.raises(LaunchError, match="can have only 256"):
        rung(5).emulate(1, 512, (1, 1, 1, None, None, None))
    with pytest.raises(LaunchError, match=r"`x`.*float64"):
        kernel("").emulate(1, 32, (np.zeros(4), None))


@pytest.mark.parametrize("which", [1, 3, 4])
def test_a_big_matmul_is_refused_early_with_sizes(which, launches, no_gpu):
    A, C = np.ones((4096, 4096), "f4"), np.zeros((4096, 4096), "f4")
    with pytest.raises(TooBigError, match="For example: M = ") as error:
        rung(which).run(4096, 4096, 4096, A, A, C)
    assert launches[-1].limits.spent < limits.LAUNCH_WORK / 10
    assert not C.any()
    M, N = number("M = #", error), number("N = #", error)
    assert rung(which).plan(M, N, 4096, A, A, C).blocks <= number("up to # such", error)


def test_a_matmul_whose_every_block_is_too_big_is_refused_early(launches, no_gpu):
    A = np.ones((4096, 4096), "f4")
    with pytest.raises(TooBigError, match=r"about 510 times.*Up to \d+ times.*would work"):
        rung(10).run(4096, 4096, 4096, A, A, A.copy())
    assert launches[-1].limits.spent < limits.LAUNCH_WORK / 10


def test_a_loop_that_threads_leave_one_by_one_is_refused_early(launches):
    prefix = kernel(
        """const int i = 256 * blockIdx.x + t;
        float sum = 0;
        for (int j = 0; j <= i; ++j) sum += x[j];
        y[i] = sum;"""
    )
    with pytest.raises(TooBigError, match="would work"):
        prefix.emulate(4096, 256, floats(2**20))
    assert launches[-1].limits.spent < limits.LAUNCH_WORK / 10


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(limits, "LAUNCH_WORK", limits.LAUNCH_WORK // 20)


def test_the_grid_that_a_refusal_suggests_works(small_limit):
    busy = kernel("atomicAdd(&y[t], sinf(x[t] + blockIdx.x));")
    with pytest.raises(TooBigError) as error:
        busy.emulate((2**31 - 1, 65535), 256, floats())
    assert busy.emulate(number("up to # such", error), 256, floats()).finished


def test_the_trips_that_a_refusal_suggests_work(small_limit):
    long = kernel(
        """float v = x[t];
        #pragma unroll 1
        for (int i = 0; i < n; ++i) v = v * 0.5f + 1;  // here
        y[t] = v;""",
        "float* x, float* y, int n",
    )
    with pytest.raises(TooBigError, match=f"loop at line {marked(long)[0]}") as error:
        long.emulate(1, 32, (*floats(), 2 * 10**9))
    assert long.emulate(1, 32, (*floats(), number("Up to # times", error))).finished


def test_work_grows_linearly(launches):
    update = kernel("const int i = 256 * blockIdx.x + t;\ny[i] += x[i];")
    for blocks in (256, 2048):
        update.emulate(blocks, 256, floats(256 * blocks))
    assert launches[1].limits.spent <= 8 * launches[0].limits.spent


def test_an_interrupt_leaves_the_arrays_alone_and_the_kernel_usable(monkeypatch):
    fill, (x, y) = kernel("y[256 * blockIdx.x + t] = 1;"), floats(256 * 200)

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(limits.Limits, "finish_blocks", interrupt)  # after the first batch
        fill.emulate(200, 256, (x, y))
    assert not y.any()
    assert fill.emulate(200, 256, (x, y)).finished and y.all()


PEAK = """
import re, numpy as np
from emulating import kernel
from warpbook.errors import TooBigError
try:
    kernel({body!r}).emulate({grid}, 256, (np.zeros({n}, "f4"), np.zeros({n}, "f4")))
except TooBigError as error:
    assert "would work" in str(error)
# getrusage would count the peak of the process that started this one.
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "grid", "n"),
    [
        ("y[256 * blockIdx.x + t] += 1;", 120_000, 31_000_000),
        ("((char*)y)[1024 * blockIdx.x + 4 * t] += 1;", 100_000, 26_000_000),
        ("float a[9000]; a[t] = x[t]; y[t] = a[int(x[0]) + t];", 200, 256),
    ],
)
def test_memory_stays_under_2_gb(body, grid, n):
    script = PEAK.format(body=body, grid=grid, n=n)
    peak = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parent)
    assert int(peak) * 1024 < 2e9
