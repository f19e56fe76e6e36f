"""Each kind of fault is found at its lines, which each kernel here marks with `// here`."""

import numpy as np
import pytest
from emulating import floats, kernel, marked

from warpbook import Kernel
from warpbook.errors import FaultError
from warpbook.ops import rung

pytestmark = pytest.mark.usefixtures("nvrtc")

HEADERS = '#include "async_copy.cuh"'
WMMA = "#include <mma.h>\nusing namespace nvcuda::wmma;"

# The kind, the body, and something that the message must say. Each runs as 2 blocks of 64.
FAULTY = {
    "read after write": ("race", """__shared__ float s[64];
        s[t] = x[t];  // here
        y[64 * blockIdx.x + t] = s[63 - t];  // here""", "no __syncthreads() between"),
    "write after read": ("race", """__shared__ float s[64];
        s[t] = x[t];
        __syncthreads();
        y[64 * blockIdx.x + t] = s[63 - t];  // here
        s[t] = 0;  // here
        __syncthreads();
        y[128 + 64 * blockIdx.x + t] = s[t ^ 1];""", "shared `s`"),
    "the last reader writes": ("race", """__shared__ float s;
        if (t == 0) s = 1;
        __syncthreads();
        y[64 * blockIdx.x + t] = s;  // here
        if (t == 63) s = x[0];  // here""", "thread 63 of block 0 writes"),
    "volatile data, between warps": ("race", """__shared__ volatile float s[64];
        s[t] = x[t];  // here
        y[64 * blockIdx.x + t] = s[63 - t];  // here""", "no __syncthreads() between"),
    "within a warp": ("race", """__shared__ float s[64];
        s[t] = x[t];  // here
        y[64 * blockIdx.x + t] = s[t ^ 1];  // here""", "__syncwarp()"),
    "syncwarp across warps": ("race", """__shared__ float s[64];
        s[t] = x[t];  // here
        __syncwarp();
        y[64 * blockIdx.x + t] = s[t ^ 32];  // here""", "no __syncthreads() between"),
    "syncwarp of too few lanes": ("race", """__shared__ float s[64];
        s[t] = x[t];  // here
        __syncwarp(t % 32 < 16 ? 0xffff : 0xffff0000);
        y[64 * blockIdx.x + t] = s[t ^ 16];  // here""", "__syncwarp()"),
    "one byte of a word": ("race", """__shared__ int s[64];
        s[t] = t;  // here
        y[64 * blockIdx.x + t] = ((char*)s)[4 * (63 - t) + 3];  // here""", "byte 255"),
    "lost update": ("race", "y[0] += 1;  // here", "Use an atomic"),
    "two values": ("race", "y[blockIdx.x] = t;  // here", "with another value"),
    "between blocks": ("race", """y[64 * blockIdx.x + t] = x[t];  // here
        __syncthreads();
        x[128 + 64 * blockIdx.x + t] = y[64 * (1 - blockIdx.x) + t];  // here""", "two blocks"),
    "reading atomics' result early": ("race", """__shared__ int bins[64];
        bins[t] = 0;
        __syncthreads();
        atomicAdd(&bins[int(x[t]) * 7 % 64], 1);  // here
        y[64 * blockIdx.x + t] = bins[t];  // here""", "updates"),
    "zeroing too late for atomics": ("race", """__shared__ int count;
        if (t == 0) count = 0;  // here
        y[64 * blockIdx.x + t] = atomicAdd(&count, 1);  // here""", "updates"),
    "a flag with no fence": ("race", """if (t) return;
        if (blockIdx.x == 0) {
          x[0] = 5;  // here
          atomicExch(&y[0], 1.0f);
        } else {
          while (atomicAdd(&y[0], 0.0f) == 0) {}
          y[1] = x[0];  // here
        }""", "no __threadfence()"),
    "past the end": ("out-of-bounds", "y[t] = x[t + 193];  // here",
        "thread 63 of block 0 reads `x[256]`"),
    "before the start": ("out-of-bounds", "y[t - 1] = x[t];  // here", "`y[-1]`"),
    "far away": ("out-of-bounds", "y[t] = x[unsigned(t - 1)];  // here", "`x[4294967295]`"),
    "half of a vector": ("out-of-bounds", """__shared__ __align__(16) float s[6];
        ((float4*)s)[t % 2] = ((float4*)x)[0];  // here
        __syncthreads();
        y[t] = s[t % 6];""", "has 24 bytes"),
    "into the next shared array": ("out-of-bounds", """__shared__ float a[64], b[64];
        b[t] = 1;
        a[t + 1] = x[t];  // here
        __syncthreads();
        y[t] = a[t] + b[63 - t];""", "shared `a`"),
    "no dynamic shared memory": ("out-of-bounds", """extern __shared__ float s[];
        s[t] = x[t];  // here""", "shared_mem"),
    "a local array": ("out-of-bounds", """float a[8];
        for (int i = 0; i < 8; ++i) a[i] = x[i];
        y[t] = a[t];  // here""", "thread 8 of block 0"),
    "null": ("out-of-bounds", "y[t] = ((float**)y)[100][t];  // here", "null pointer"),
    "float4": ("misaligned", "((float4*)y)[t] = *(float4*)(x + 1);  // here",
        "16 bytes from `x[1]`"),
    "shared float2": ("misaligned", """__shared__ float s[130];
        *(float2*)(s + t) = ((float2*)x)[t];  // here
        __syncthreads();
        y[t] = s[t];""", "thread 1 of block 0"),
    "half a tile": ("uninitialised", """__shared__ float s[64];
        if (t < 60) s[t] = x[t];
        __syncthreads();
        y[64 * blockIdx.x + t] = s[t ^ 1] + 1;  // here""", "thread 60 of block 0"),
    "bins not zeroed": ("uninitialised", """__shared__ int bins[4];
        atomicAdd(&bins[t % 4], 1);  // here""", "shared `bins`"),
    "used after a branch": ("uninitialised", """__shared__ volatile float s[64];
        if (t < 60) s[t] = x[t];
        __syncthreads();
        float v = s[t];  // here
        if (t % 2) x[64 * blockIdx.x + t + 64] = 1;
        y[64 * blockIdx.x + t] = v;""", "thread 60"),
    "summed in shared memory": ("uninitialised", """__shared__ float s[64];
        if (t < 60) s[t] = x[t];
        __syncthreads();
        if (t < 32) s[t] += s[t + 32];  // here
        __syncthreads();
        if (t == 0) y[blockIdx.x] = s[30];""", "reaches `y[0]`"),
    "decides a branch": ("uninitialised", """__shared__ volatile int s[64];
        if (s[t] > 0) atomicAdd(y, 1);  // here""", "decides a branch"),
    "local counts not zeroed": ("uninitialised", """int counts[8];
        counts[t % 8] = 0;
        counts[int(x[t]) % 8] += 1;  // here
        y[64 * blockIdx.x + t] = counts[int(x[t + 8]) % 8];""", "its local variables"),
    "in a tree, after a guard": ("barrier", """__shared__ float s[64];
        if (t >= x[99]) return;
        s[t] = x[t];
        __syncthreads();
        for (int d = blockDim.x / 2; d; d /= 2) {
          if (t < d) {
            s[t] += s[t + d];
            __syncthreads();  // here
          }
        }
        if (t == 0) y[blockIdx.x] = s[0];""", "goes past"),
    "in a branch": ("barrier", """if (t < 16) {
          __syncthreads();  // here
        }
        y[64 * blockIdx.x + t] = 1;""", "thread 16 of block 0 goes past"),
    "in a branch, after a return": ("barrier", """if (t > 60) return;
        if (t < 32) __syncthreads();  // here
        y[64 * blockIdx.x + t] = 1;""", "thread 32 of block 0 goes past"),
    "in a ragged loop": ("barrier", """
        #pragma unroll 1
        for (int i = t; i < x[99]; i += 64) {
          __syncthreads();  // here
        }""", "same number of trips"),
    "two different barriers": ("barrier", """if (t < 32) {
          y[64 * blockIdx.x + t] = 1;
          __syncthreads();  // here
          x[64 * blockIdx.x + t] = 1;
        } else {
          __syncthreads();  // here
          atomicAdd(&y[200], 1);
        }""", "waits at another"),
    "a shuffle that some skip": ("barrier", """float v = x[t];
        if (t < 16) v = __shfl_sync(~0u, v, 0);  // here
        __syncthreads();  // here
        y[t] = v;""", "the mask names"),
    "a mask without its own lane": ("barrier", "y[t] = __shfl_sync(1, x[t], 0);  // here",
        "own lane"),
    "an unsigned countdown": ("hang", """
        for (unsigned i = 5; i >= 0; --i) atomicAdd(y, 1);  // here""", "no way out"),
    "a flag that is not volatile": ("hang", """if (t == 32) y[0] = 1;
        if (t == 0) while (y[1] == 0) {}  // here
        x[64 * blockIdx.x + t] = 1;""", "volatile"),
    "a failed assert": ("assert", "assert(x[t] < 40);  // here",
        "thread 39 of block 0 fails `assert(x[t] < 40)`"),
    "a root": ("nan", """float v = x[t] - 3;
        float root = sqrtf(v);  // here
        y[64 * blockIdx.x + t] = 2 * root + 1;""", "sqrt(-2)"),
    "softmax without its maximum": ("nan", """__shared__ float s[64];
        float e = expf(10 * x[t]);
        s[t] = e / (e + 1);  // here
        __syncthreads();
        y[64 * blockIdx.x + t] = expf(__shfl_xor_sync(~0u, s[63 - t], 1)) * 2.0;""",
        "div(inf, inf)"),
    "underflow": ("nan", """float e = expf(-89 - x[t]);
        y[64 * blockIdx.x + t] = e / (e + e);  // here""", "div(0, 0)"),
    "a power": ("nan", """float p = powf(-x[t], 0.5f);  // here
        y[64 * blockIdx.x + t] = p + 1;""", "`y[0]`"),
    "a lane that has left": ("uninitialised", """if (t >= 40) return;
        float v = __shfl_down_sync(~0u, x[t], 4);  // here
        y[64 * blockIdx.x + t] = v + 1;""", "not taking part"),
}  # fmt: skip


@pytest.mark.parametrize("name", FAULTY)
def test_the_fault_is_found_at_its_lines(name):
    kind, body, says = FAULTY[name]
    faulty = kernel(body)
    (fault,) = faulty.emulate(2, 64, floats()).faults
    assert (fault.kind, fault.lines) == (kind, marked(faulty))
    assert says in fault.message
    assert all(f"line {line}" in fault.message for line in fault.lines)
    assert all(str(thread) in fault.message for thread in fault.threads)
    assert "// here" in str(fault)


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        "while (*(volatile float*)y == 0) {}  // here",
        "while (atomicCAS((int*)y, 0, 1) != 0) {}  // here",  # nobody unlocks
        "for (int i = 0; i != int(x[2]); i += 2) atomicAdd(y, 1);  // here",
        "for (int i = 0; i < x[0]; i += int(y[1])) atomicAdd(y, 1);  // here",
        "float v = x[t];\nwhile (v > 0) v = v * 0.5f + 1;  // here\ny[t] = v;",
    ],
)
def test_a_loop_that_might_have_ended_is_given_up_on(body):
    endless = kernel(body)
    report = endless.emulate(2, 64, floats())
    assert [(each.kind, each.lines) for each in report.faults] == [("hang", marked(endless))]
    assert not report.finished


def test_endless_recursion():
    before = """__device__ __noinline__ int f(int n, float* y) {
        return n ? atomicAdd(y, f(n - 2, y)) : 1;  // here
    }"""
    endless = kernel("y[t] = f(int(x[t]) | 1, y + 9);", before=before)
    (fault,) = endless.emulate(1, 4, floats()).faults
    assert (fault.kind, fault.lines) == ("hang", marked(endless))


def test_a_race_is_found_though_the_numbers_come_out_right():
    source = rung(3).source.replace("__syncthreads();  // nobody refills", "//")
    A, B, C = np.ones((32, 64), "f4"), np.ones((64, 32), "f4"), np.zeros((32, 32), "f4")
    faults = Kernel(source, "sgemm").emulate(1, (32, 32), (32, 32, 64, A, B, C)).faults
    assert (C == 64).all()
    assert {(each.kind, each.lines) for each in faults} == {("race", (25, 30)), ("race", (26, 30))}
    assert faults[0].threads[0].block == (0,) and len(faults[0].threads[0].thread) == 2


def test_a_race_between_blocks_that_run_far_apart():
    far = kernel("""if (blockIdx.x == 0) y[1 + t] = x[0];  // here
        if (blockIdx.x == 999 && t == 0) x[0] = 7;  // here""")
    (fault,) = far.emulate(1000, 128, floats()).faults
    assert (fault.kind, fault.lines) == ("race", marked(far))
    assert [thread.block for thread in fault.threads] == [(0,), (999,)]


def test_one_array_passed_twice_is_one_array():
    shift = kernel("y[t] = x[t];  // here")
    x, _ = floats()
    assert not shift.emulate(1, 64, (x, x)).faults
    assert [fault.kind for fault in shift.emulate(1, 64, (x[1:], x[:-1])).faults] == ["race"]


@pytest.mark.parametrize(
    ("wait", "says"),
    [
        ("", "waited for"),
        ("wait_for_copies<0>(); __syncthreads();", "waited for"),  # never committed
        ("commit_copies(); wait_for_copies<1>(); __syncthreads();", "waited for"),
        ("commit_copies(); __syncthreads(); wait_for_copies<0>();", "no __syncthreads()"),
    ],
)
def test_an_async_copy_that_is_read_too_soon(wait, says):
    early = kernel(
        f"""__shared__ float s[64];
        copy_async<1>(&s[t], &x[t], true);  // here
        {wait}
        y[t] = s[63 - t];  // here""",
        before=HEADERS,
    )
    x, y = floats()
    (fault,) = early.emulate(1, 64, (x, y)).faults
    assert (fault.kind, fault.lines) == ("race", marked(early)) and says in fault.message
    assert np.isnan(y[:64]).all() == (says == "waited for")


@pytest.mark.parametrize(
    ("guard", "pointer", "stride", "kind"),
    [
        ("t < 20", "y", 16, "barrier"),
        ("true", "y + 8 * t", 16, "barrier"),
        ("true", "y + 1", 16, "misaligned"),
        ("true", "y", 18, "misaligned"),
        ("true", "y", 32, "out-of-bounds"),
    ],
)
def test_misuses_of_wmma(guard, pointer, stride, kind):
    misuse = kernel(
        f"""fragment<accumulator, 16, 16, 16, float> c;
        fill_fragment(c, 1.0f);
        if ({guard}) store_matrix_sync({pointer}, c, {stride}, mem_row_major);  // here""",
        before=WMMA,
    )
    (fault,) = misuse.emulate(1, 32, floats()).faults
    assert (fault.kind, fault.lines) == (kind, marked(misuse))


def test_a_nan_is_traced_through_half_precision_and_tensor_cores():
    traced = kernel(
        """__shared__ __align__(32) half s[256];
        for (int i = t; i < 256; i += 32) {
          const half big = __float2half(1000 * x[i]);
          s[i] = big - big;  // here
        }
        __syncthreads();
        fragment<matrix_a, 16, 16, 16, half, row_major> a;
        fragment<matrix_b, 16, 16, 16, half, row_major> b;
        fragment<accumulator, 16, 16, 16, float> c;
        fill_fragment(c, 0.0f); load_matrix_sync(a, s, 16); load_matrix_sync(b, s, 16);
        mma_sync(c, a, b, c);
        store_matrix_sync(y, c, 16, mem_row_major);""",
        before=WMMA,
    )
    x, y = floats()
    (fault,) = traced.emulate(1, 32, (x, y)).faults
    assert (fault.kind, fault.lines) == ("nan", marked(traced))
    assert set(y.view("u4").tolist()) == {0x7FFFFFFF}  # the hardware's NaN, with no mark left


def test_a_fault_names_the_users_line_in_a_function_and_not_a_headers():
    before = """#include "edges.cuh"
        __device__ float get(const float* x, int i) {
          return load<true>(x, 1, 1, 0, i);  // here
        }"""
    for how in ("", "__noinline__"):
        nested = kernel(
            "y[t] = get(x, 300 + t);", before=before.replace("float get", f"{how} float get")
        )
        assert [fault.lines for fault in nested.emulate(1, 32, floats()).faults] == [marked(nested)]


def test_a_slice_is_as_misaligned_as_on_a_gpu():
    wide = kernel("((float4*)y)[t] = ((float4*)x)[t];")
    x, y = floats()
    assert not wide.emulate(1, 32, (x[4:], y)).faults
    assert [fault.kind for fault in wide.emulate(1, 32, (x[2:], y)).faults] == ["misaligned"]


def test_a_read_only_array_is_not_written():
    x, y = floats()
    y.flags.writeable = False
    (fault,) = kernel("y[t] = x[t];").emulate(1, 32, (x, y)).faults
    assert "read-only" in fault.message and not y.any()


def test_a_plain_call_raises_on_every_fault_but_nan(no_gpu):
    x, y = floats()
    with pytest.raises(FaultError, match=r"race: .*`y\[0\]`.*\n +3 \| y\[0\] \+= 1;"):
        kernel("y[0] += 1;")(1, 32, (x, y))
    kernel("y[t] = sqrtf(-x[t]);")(1, 32, (x, y))
    assert np.isnan(y[:32]).all()
