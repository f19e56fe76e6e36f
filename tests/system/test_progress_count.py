"""A count of progress comes and goes with the machine's speed, so nbval must never see one."""

import itertools
from types import SimpleNamespace

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from warpbook.system import display, settings


@pytest.mark.parametrize("strict", [0, 1])
def test_a_slow_loop_shows_its_count_unless_the_run_is_strict(strict, monkeypatch):
    monkeypatch.setattr(display, "time", SimpleNamespace(monotonic=itertools.count(0, 2).__next__))
    InteractiveShell.instance()
    try:
        with settings.changed({settings.STRICT: strict}), capture_output() as shown:
            assert list(display.progress(range(3), 3, "counting")) == [0, 1, 2]
    finally:
        InteractiveShell.clear_instance()
    assert bool(shown.outputs) != bool(strict)
