import re

import pytest

from warpbook import measure, paths
from warpbook.cli import estimate_bench, what_ifs
from warpbook.cli.estimate_bench import Point
from warpbook.estimator.estimate import USUAL_FACTOR
from warpbook.ops import CuBLAS, Gemm, hopper_ladder, ladder, tensor_ladder


def test_only_a_jobs_own_kernels_that_are_far_apart_make_pairs():
    times = [("a", 1, 1), ("a", 1.2, 3), ("a", 2, 2), ("b", 10, 1)]
    found = estimate_bench.accuracy([Point(job, "", *each) for job, *each in times])
    assert (found["pairs"], found["pairs_in_order"]) == (2, 0.5)
    assert (found["median_factor"], found["within_2"], found["worst_factor"]) == (1.75, 0.5, 10)


@pytest.mark.slow
def test_the_held_out_kernels_give_the_published_errors(no_gpu, nvrtc):
    page = (paths.root() / "docs" / "benchmarks.md").read_text("utf-8")
    scores = {card: estimate_bench.accuracy(each) for card, each in estimate_bench.points().items()}
    h100, h200 = (scores[card] for card in sorted(scores))
    for name, row, scale in (
        ("median_factor", "Median factor", 1),
        ("nine_in_ten_within", "Nine in ten", 1),
        ("within_2", "Within a factor of 2", 100),
        ("pairs_in_order", "Pairs", 100),
    ):
        found = re.search(rf"\| {row}[^|]*\| ([\d.]+)[^|]*\| ([\d.]+)", page)
        stated = [float(each) / scale for each in found.groups()]
        assert stated == pytest.approx([h100[name], h200[name]], abs=0.011)
    for each in (h100, h200):
        assert each["kernels"] >= 60 and each["nine_in_ten_within"] <= USUAL_FACTOR


@pytest.mark.parametrize("n", what_ifs.SIZES)
def test_any_rungs_replay_at_the_recorded_sizes(no_gpu, n):
    runs = [measure({"cuBLAS": CuBLAS()} | ladder(5, 2), Gemm(n))]
    if n != 4097:
        runs.append(measure(tensor_ladder(6, 1), Gemm(n, dtype="float16", out="float32")))
        runs.append(measure(hopper_ladder(3), Gemm(n, dtype="bfloat16")))
    assert all(run.origin.date and row.seconds > 0 for run in runs for row in run)
