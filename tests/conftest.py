import compileall
import gc
import os
import random
import shutil
import signal
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from warpbook.judge import judging, large_sizes, spot_check, trial
from warpbook.judge.verdict import Verdict
from warpbook.models import Tiling
from warpbook.system import device, gpu_lock, isolation, settings

ROOT = Path(__file__).resolve().parent.parent
# For glibc in the workers. Each large array would otherwise be mapped, and its pages zeroed, anew.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**30)}
THAW_SECONDS = 120
_next_thaw = time.monotonic() + THAW_SECONDS


def pytest_configure(config):
    """Makes the many processes that the tests start cheaper. Workers inherit the variables."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the workers fill the cores already
    gc.set_threshold(20_000)  # loading a kernel makes thousands of objects, and hardly any garbage
    if hasattr(config, "workerinput"):  # its children are held to limits on memory
        for name in KEEP_FREED_MEMORY:
            os.environ.pop(name, None)
    else:
        os.environ.update(KEEP_FREED_MEMORY if config.getoption("numprocesses", 0) else {})
    if not os.environ.get(settings.COMPILE_CACHE):
        folder = tempfile.TemporaryDirectory(prefix="warpbook-compiled-")
        config.add_cleanup(folder.cleanup)
        os.environ[settings.COMPILE_CACHE] = folder.name
    # Under PYTHONDONTWRITEBYTECODE, as in many containers, each would compile the package anew.
    compileall.compile_dir(ROOT / "warpbook", quiet=2)


def pytest_runtest_logstart():
    """Caches come to hold millions of objects. Spare the collector those of earlier tests."""
    global _next_thaw
    if time.monotonic() > _next_thaw:  # for what the caches have dropped since
        _next_thaw = time.monotonic() + THAW_SECONDS
        gc.unfreeze()
    gc.collect()
    gc.freeze()


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not device.has_gpu():
        if settings.current().require_gpu:
            pytest.fail(f"the GPU is required, but {device.why_no_gpu()}")
        pytest.skip("needs a GPU")


@pytest.fixture(autouse=True)
def default_settings(monkeypatch):
    """Unit tests start from the defaults, whatever options `test` was given."""
    for name in [name for name in os.environ if name.startswith("WARPBOOK_")]:
        if name != settings.COMPILE_CACHE:
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def no_estimates(default_settings, monkeypatch):
    """An estimate would add half a second or more to every pass."""
    monkeypatch.setenv(settings.NO_ESTIMATES, "1")


@pytest.fixture
def with_estimates(no_estimates, monkeypatch):
    monkeypatch.delenv(settings.NO_ESTIMATES)


@pytest.fixture(autouse=True)
def work_folder(default_settings, tmp_path, monkeypatch):
    """No test sees the real work/."""
    monkeypatch.setenv(settings.WORK, str(tmp_path / "work"))
    return tmp_path / "work"


@pytest.fixture(autouse=True)
def own_queue(default_settings, request, tmp_path_factory, monkeypatch):
    """A pretended GPU has no bus, and must not wait for a real one."""
    if not request.node.get_closest_marker("gpu"):
        monkeypatch.setenv(settings.LOCKS, str(tmp_path_factory.getbasetemp()))
        monkeypatch.setattr(gpu_lock, "bus_id", lambda: "pretend")


@pytest.fixture(autouse=True)
def seeded_judge(request, monkeypatch):
    """In this process, the judge's inputs are new at each draw, and the same in each run."""
    seeds = random.Random(request.node.name)
    monkeypatch.setattr(trial, "fresh_seed", lambda: seeds.getrandbits(32))


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A copy of the course that a test may damage, under an awkward name."""
    folder = tmp_path / "my cöurse"
    for part in ("kernels", "lectures", "solutions", "workshops"):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copytree(
        ROOT / "recordings", folder / "recordings", ignore=shutil.ignore_patterns("mine")
    )
    shutil.copy(ROOT / "_toc.yml", folder)
    monkeypatch.setenv(settings.ROOT, str(folder))
    return folder


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setattr(device, "why_no_gpu", lambda: "no NVIDIA driver was found")


@pytest.fixture
def interruptible():
    """SIGINT raises KeyboardInterrupt, even in a background job, which starts by ignoring it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def nvrtc():
    """Skips where NVIDIA makes no compiler. On Linux, a missing one is a failure."""
    if os.uname().sysname != "Linux":
        pytest.skip("needs NVRTC")


@pytest.fixture
def judge_here(monkeypatch):
    """Judges in this process, with no limits, which saves starting a process for each answer."""
    here = SimpleNamespace(run=lambda task, *_, **__: task(), stage=isolation.stage)
    monkeypatch.setattr(judging, "isolation", here)


@pytest.fixture
def no_judge(monkeypatch):
    """Every answer passes unread: for a test of a whole notebook's measurements."""
    passing = SimpleNamespace(run=lambda *_, **__: Verdict("passed", "It was not judged."))
    monkeypatch.setattr(judging, "isolation", passing)
    monkeypatch.setattr(spot_check, "_verdict", passing.run)


@pytest.fixture
def short_search(monkeypatch):
    """L5.2 compiles one shape for each tile, and not all 57."""
    real = Tiling.problem.fget

    def problem(tiling):
        kept = (tiling.BK, tiling.TM, tiling.TN) == (8, 8, 8)
        return real(tiling) or (None if kept else "left out")

    monkeypatch.setattr(Tiling, "problem", property(problem))


@pytest.fixture
def quick_judge(judge_here, monkeypatch):
    """The same, and at the small sizes only: for a test of something that those decide."""
    monkeypatch.setattr(large_sizes, "examine", lambda *_, **__: large_sizes.Reach(0, ""))


@pytest.fixture(params=["emulator", pytest.param("gpu", marks=pytest.mark.gpu)])
def xp(request, nvrtc):
    """NumPy with no GPU, and then CuPy on one: for what has to work alike in both."""
    if request.param == "emulator":
        request.getfixturevalue("no_gpu")
    return device.array_module()
