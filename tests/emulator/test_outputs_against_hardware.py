"""Every kernel in kernels/conformance gives in the emulator what it gives on a GPU."""

import functools

import ml_dtypes
import numpy as np
import pytest

from warpbook.measuring import conformance, probes

pytestmark = pytest.mark.usefixtures("nvrtc")

PROGRAMS = probes.programs()
# Their headers take long to compile.
SLOW = ("atomic_ref", "cluster_groups", "cooperative_groups", "grid_sync", "libcudacxx", "wmma")
LAST_PLACES = 4  # units in the last place of max(|value|, 1)
APPROXIMATE = 32  # the same, for the hardware's approximate functions


@functools.cache
def hardware(topic):
    return conformance.outputs(topic, PROGRAMS[topic])


def test_no_kernel_is_passed_over():
    for path in probes.folder().glob("*.cu"):
        assert len(PROGRAMS.get(path.stem, [])) == path.read_text().count('extern "C"'), path.name


@pytest.mark.parametrize(
    ("topic", "probe"),
    [
        pytest.param(topic, probe, id=probe.name, marks=[pytest.mark.slow] * (topic in SLOW))
        for topic, listed in PROGRAMS.items()
        for probe in listed
    ],
)
def test_the_outputs_agree_and_nothing_is_blamed(topic, probe):
    launch, args = probe.prepare()
    report = launch.emulate(args)
    makes_nans = probe.name.endswith("special_arguments")
    assert [fault.kind for fault in report.faults] == ["nan"] * makes_nans

    recorded = hardware(topic)[probe.name]
    assert any(any(data) for data in recorded)
    for position, data in zip(probe.outputs, recorded, strict=True):
        ours = args[position]
        theirs = np.frombuffer(data, ours.dtype).reshape(ours.shape)
        if ours.dtype.kind in "iu" or launch.interface.parameters[position].box:
            np.testing.assert_array_equal(ours, theirs)
            continue
        places = APPROXIMATE if probe.name.endswith("_approx") else LAST_PLACES
        allowed = places * float(ml_dtypes.finfo(ours.dtype).eps)
        np.testing.assert_allclose(ours.astype(float), theirs.astype(float), allowed, allowed)
