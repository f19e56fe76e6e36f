"""Every GEMM rung, on awkward sizes, against float64 and with every check on."""

import numpy as np
import pytest

from warpbook.measuring.case import Trial
from warpbook.ops import Gemm, ladder

pytestmark = [pytest.mark.usefixtures("nvrtc"), pytest.mark.parametrize("label", ladder())]

SHAPES = [
    (1, 1, 1),
    (2, 3, 5),
    (1, 259, 3),
    (131, 1, 67),
    (129, 257, 33),  # one past a tile, each way
    (127, 131, 37),
    (128, 256, 8),  # aligned, with fewer steps than stages
    (256, 512, 64),
    (128, 260, 32),
]


def check(kernel, trial):
    def run():
        args = tuple(trial.values.values())
        assert kernel.plan(*args).emulate(args).faults == (), trial.case

    assert trial.judge(run).problem == "", trial.case


def test_any_shape(label):
    for shape in SHAPES:
        check(ladder()[label], Trial(Gemm(*shape), np))


def test_aligned_sizes_at_unaligned_addresses(label):
    case = Gemm(128, 256, 32)
    values = Trial(case, np).values
    for name in "ABC":
        values[name] = np.append(np.float32(0), values[name])[1:].reshape(values[name].shape)
    check(ladder()[label], Trial(case, np, values))
