"""The held-out kernels for estimates of time. A wrong one would get no time on a GPU."""

import numpy as np
import pytest

from warpbook.cli.estimate_jobs import jobs
from warpbook.measuring.case import Trial, plan

JOBS = jobs()
# Several blocks, and ragged edges where the kernels allow them.
SMALL = {
    "copy": {"n": 8352},
    "heat": {"rows": 37, "cols": 50},
    "softmax": {"rows": 9, "n": 300},
    "matmul": {"M": 128, "N": 256, "K": 24},
    "wmma": {"M": 64, "N": 128, "K": 64},
}
OTHERWISE = {"n": 4500, "M": 70, "N": 268}


def test_there_are_enough_kernels():
    assert sum(len(kernels) for kernels, _ in JOBS.values()) >= 60


def test_no_case_is_too_large():
    assert max(case.bytes for _, case in JOBS.values()) <= 600e6


@pytest.mark.slow
@pytest.mark.usefixtures("nvrtc")
@pytest.mark.parametrize("job", JOBS)
def test_each_kernel_is_right_in_the_emulator(job):
    kernels, case = JOBS[job]
    small = case.resized(**SMALL.get(job) or {name: OTHERWISE[name] for name in case.sizes})
    trial = Trial(small, np)
    for label, kernel in kernels.items():
        trial.reset_outputs()
        report = plan(kernel, small).emulate(list(trial.values.values()))
        assert not report.faults, label
        assert not trial.restore_inputs(), label
        assert not trial.compare().problem, label
