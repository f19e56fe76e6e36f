"""Files in the styles that people publish, each run as it was saved."""

import numpy as np
import pytest
from whole_file_runs import FOLDER, RUNS, arguments, assert_right, kernel_of

from warpbook.compiler import nvrtc

pytestmark = pytest.mark.usefixtures("nvrtc")
QUICK = ("tutorial_vector_add", "torch_relu", "trainer_layernorm")


def test_every_file_has_a_run():
    assert {path.stem for path in FOLDER.glob("*.cu")} == RUNS.keys() and len(RUNS) >= 30


@pytest.mark.parametrize(
    "file", [pytest.param(file, marks=() if file in QUICK else pytest.mark.slow) for file in RUNS]
)
def test_a_whole_file_is_right_in_the_emulator_and_draws_no_remark(file):
    run, kernel, args = RUNS[file], kernel_of(file), arguments(file, np)
    assert not kernel.emulate(run.grid, run.block, args, run.shared).faults
    assert_right(file, args[run.output])
    launch = kernel.with_geometry(run.grid, run.block).plan(*args)
    assert all(parameter.name for parameter in launch.interface.parameters)
    assert launch.compile("sm_90").warnings == ""
    assert nvrtc.host_functions(launch.unit, launch.name, "sm_90") == ()
