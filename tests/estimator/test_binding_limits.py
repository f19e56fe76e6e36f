"""Each limit is named by a kernel that is plainly bound by it."""

import numpy as np
import pytest
from estimating import N, arrays, guess

from warpbook.estimator import advice, costs
from warpbook.measuring.estimates import estimate
from warpbook.ops import Cold, Gemm, Steps, Sum, course_kernel, rung, tensor_rung

pytestmark = pytest.mark.usefixtures("nvrtc")
COPY4 = "((float4*)y)[i] = ((const float4*)x)[i];"
TILE = """__shared__ float s[32][{width}];
s[t / 32][t % 32] = x[i]; __syncthreads(); float sum = 0;
for (int k = 0; k < n / 4096; ++k) sum += s[t % 32][k % 32];
y[i] = sum;"""


def chain(step, kind="float"):
    return (
        f"{kind} a = x[i], b = a + 1;\nfor (int k = 0; k < 2000; ++k) {{ {step} }}\ny[i] = a + b;"
    )


@pytest.mark.parametrize(
    ("body", "grid", "block", "limit", "reason"),
    [
        (COPY4, N // 1024, 256, "HBM", "traffic to HBM on line 2"),
        (
            "y[i % 4096 * 4096 + i / 4096] = x[i];",
            N // 256,
            256,
            "L2",
            "uncoalesced stores on line 2",
        ),
        (TILE.format(width=32), 4096, 1024, costs.L1, "bank conflicts on line 4"),
        (
            chain("a = a * a + a; b = b * b + b;", "double"),
            4096,
            256,
            "fp64",
            "fp64 arithmetic on line 3",
        ),
        (
            chain("a = __sinf(a); b = __cosf(b);"),
            4096,
            256,
            costs.SPECIAL,
            "special functions on line 3",
        ),
        (chain("a = a * 0.1 + 0.3;"), 4096, 256, "conversions", "conversions on line 3"),
        ("atomicAdd(y, x[i]);", N // 256, 256, "atomics", "contended atomics on line 2"),
        ("y[i] = x[i];", N // 4, 4, "launch", "the number of blocks"),
        ("y[i] = 1;", 1, 32, "launch", "the launch itself"),
        ("for (; i < n; i += 256) y[i] = x[i];", 1, 256, "waves", "too few blocks"),
        (
            "for (; i < n; i += 132 * 32) y[i] = x[i];",
            132,
            32,
            "latency",
            "waiting for global memory on line 2",
        ),
    ],
)
def test_the_limit_and_its_lines_are_named(body, grid, block, limit, reason):
    found = guess(body, grid, block)
    assert (found.limit, found.reason) == (limit, reason)
    assert found.seconds >= found.limits[limit] == max(found.limits.values())
    assert set(found.limits) == set(costs.LIMITS) and found.advice in advice.ADVICE.values()


def test_a_chain_of_multiply_adds_runs_at_the_datasheets_rate():
    found = guess(chain("a = a * a + a; b = b * b + b;"), 2**15, 256)
    assert found.cause == "fp32 arithmetic"
    assert 2**23 * 8000 / found.limits["fp32"] == pytest.approx(67e12, rel=0.06)


def test_padding_takes_away_the_bank_conflicts():
    plain, padded = (guess(TILE.format(width=width), 4096, 1024) for width in (32, 33))
    assert plain.limits[costs.L1] / padded.limits[costs.L1] == pytest.approx(32, rel=0.05)
    assert padded.cause != "bank conflicts"


def test_data_that_fits_l2_costs_hbm_nothing():
    assert guess(COPY4, 1024, 256, arrays(2**20)).limits["HBM"] == 0
    assert 2**27 / guess(COPY4, N // 1024).limits["HBM"] == pytest.approx(4.1e12, rel=0.05)


def test_cold_data_comes_from_hbm_however_small():
    steps = Steps((course_kernel("reductions/sum.cu", "sum"), "n x totals"), totals=4096)
    warm, cold = (estimate(each, Sum(2**20), "H200") for each in (steps, Cold(steps)))
    assert warm.limits["HBM"] == 0 < cold.limits["HBM"]


def test_one_block_more_than_a_wave_costs_a_wave():
    full, over = (guess(chain("a = a * a + a; b = b * b + b;"), n, 1024) for n in (132, 133))
    assert over.seconds / full.seconds == pytest.approx(2, rel=0.15)
    assert full.limits["waves"] == 0 < over.limits["waves"]


def test_the_data_decides_how_contended_atomics_are():
    def histogram(bins):
        args = (bins, np.zeros(2**16, "i4"))
        return guess("atomicAdd(&y[x[i]], 1);", 4096, args=args, parameters="const int* x, int* y")

    spread = np.random.default_rng(0).integers(0, 2**16, 2**20, "i4")
    assert histogram(np.zeros_like(spread)).seconds > 20 * histogram(spread).seconds


def test_a_grid_that_is_far_too_large_still_has_its_work_counted():
    body = "if (i < n) for (int k = 0; k < 500; ++k) atomicAdd(y, x[i]);"
    right, careless = (guess(body, grid, args=arrays(2**16)) for grid in (2**8, 2**16))
    assert careless.seconds == pytest.approx(right.seconds, rel=0.3)


def test_tensor_cores_are_counted():
    found = estimate(tensor_rung(1), Gemm(1024, dtype="float16", out="float32"), "H200")
    assert 2 * 1024**3 / found.limits["tensor cores"] == pytest.approx(640e12, rel=0.05)
    assert found.cause == "fragments in global memory"


def test_a_matmuls_time_grows_with_its_work():
    small, large = (estimate(rung(3), Gemm(n), "H200").seconds for n in (2048, 8192))
    assert large / small == pytest.approx(64, rel=0.2)


def test_a_search_stops_where_the_data_says():
    def search(place):
        n, x, y = arrays(2**20)
        x[place] = 7
        body = "int j = 0; for (; j < n; ++j) if (x[j] == 7) break;\ny[i] = j;"
        return guess(body, 1024, args=(n, x, y)).seconds

    assert search(1000) / search(100) == pytest.approx(10, rel=0.3)


@pytest.mark.parametrize("who", ["0", "n - 1"])
def test_one_thread_that_finishes_the_job_alone_is_found(who):
    found = guess(
        f"float s = x[i];\nif (i == {who}) for (int j = 0; j < n; ++j) s += x[j];\ny[i] = s;"
    )
    assert found.reason == "a few blocks that do far more than the rest on line 3"
    assert found.seconds > N * 4 / 1.98e9


def test_coalesced_accesses_are_not_called_anything_else():
    assert guess(COPY4, 2**12, args=arrays(2**22)).cause == "L2's bandwidth"
    matmul = """int c = blockIdx.x % 64 * 16 + t % 16, r = blockIdx.x / 64 * 16 + t / 16;
    float s = 0;
    for (int k = 0; k < 1024; ++k) s += x[r * 1024 + k] * x[k % 16 * 1024 + c];
    y[r * 1024 + c] = s;"""
    assert guess(matmul, 4096, args=arrays(2**20)).cause == "accesses to L1"
