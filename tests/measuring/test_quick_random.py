"""The judge's large inputs are standard normal and independent, however they were drawn."""

import math

import numpy as np
import pytest

from warpbook.measuring.case import Array, allocate
from warpbook.measuring.quick_random import MANY, QuickRandom

SHAPE = (3, MANY // 2 + 1)


def drawn(seed, shape=SHAPE):
    return allocate({"x": Array(shape, "float32")}, np, seed)["x"]


@pytest.mark.parametrize("edge", [-4, -3, -2, -1, -0.1, 0, 0.1, 1, 2, 3, 4])
def test_each_tail_has_the_normal_distributions_share(edge):
    x, share = drawn(1), math.erfc(edge / math.sqrt(2)) / 2
    assert (x.shape, x.dtype) == (SHAPE, np.float32) and np.isfinite(x).all()
    assert abs((x > edge).sum() - share * x.size) < 4 * math.sqrt(x.size * share * (1 - share))


@pytest.mark.parametrize("power", [1, 2])
def test_no_number_tells_of_another_at_any_distance(power):
    x = drawn(1).ravel()[:MANY].astype("float64") ** power
    spectrum = np.fft.rfft((x - x.mean()) / x.std())
    correlations = np.fft.irfft(abs(spectrum) ** 2)[1:] / MANY
    assert abs(correlations).max() < 6 / math.sqrt(MANY)


def test_a_seed_repeats_and_another_differs():
    assert (drawn(1) == drawn(1)).all() and (drawn(1) != drawn(2)).mean() > 0.999


def test_stored_results_and_small_cases_get_numpys_own_numbers():
    assert (drawn(0) == np.random.default_rng(0).standard_normal(SHAPE, "float32")).all()
    assert (drawn(5, (9,)) == np.random.default_rng(5).standard_normal(9, "float32")).all()
    assert QuickRandom(5).standard_normal() == np.random.default_rng(5).standard_normal()
