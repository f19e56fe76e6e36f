"""The judge's real Card, over as much of CuPy as it uses. The card's memory is NumPy's."""

import gc
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

from warpbook.errors import GpuFaultError
from warpbook.judge import on_gpu
from warpbook.judge.trial import Guards
from warpbook.judge.verdict import RejectedError
from warpbook.system import device


class Pointer:
    def __init__(self, memory, offset=0):
        self.memory, self.offset = memory, offset

    def __add__(self, offset):
        return Pointer(self.memory, self.offset + offset)


class Cupy:
    def __init__(self):
        self.calls, self.allocations, self.error = [], [], None
        stream = SimpleNamespace(use=bool, synchronize=self._synchronize)
        self.cuda = SimpleNamespace(Stream=lambda: stream)

    def _synchronize(self):
        if self.error:
            raise self.error

    def asarray(self, host):
        memory = host.copy()
        self.allocations.append(weakref.ref(memory))
        return SimpleNamespace(data=Pointer(memory), get=lambda out: np.copyto(out, memory))

    def ndarray(self, shape, dtype, pointer):
        return np.ndarray(shape, dtype, pointer.memory, pointer.offset)

    def get_default_memory_pool(self):
        return SimpleNamespace(free_all_blocks=self._free)

    def _free(self):
        self.calls.append(f"free, with {sum(a() is not None for a in self.allocations)} in use")


@pytest.fixture
def cupy(monkeypatch):
    cupy = Cupy()
    monkeypatch.setattr(device, "cupy", lambda: cupy)
    monkeypatch.setattr(device, "local_gpu", lambda: SimpleNamespace(name="Pretend GPU"))
    gc.disable()  # so that only the card's own collection can break a cycle
    yield cupy
    gc.enable()


@pytest.fixture
def increment(cupy):
    return SimpleNamespace(
        load_fitting=lambda: cupy.calls.append("load"),
        set_variables=lambda: cupy.calls.append("variables"),
        bind=lambda args: lambda: np.add(args[0], 1, out=args[0]),
    )


@pytest.fixture
def x():
    values = {"x": np.zeros(3, "float32")}
    Guards(values, ["x"])
    return values["x"]


def test_a_run_is_loaded_first_and_leaves_nothing_on_the_card(cupy, increment, x):
    on_gpu.run_all(on_gpu.Card(), [("a case", increment, [x])])
    assert x.tolist() == [1, 1, 1]
    assert cupy.calls == ["load", "variables", "free, with 0 in use"]


def test_timing_copies_nothing_back_and_leaves_nothing_on_the_card(cupy, increment, x, monkeypatch):
    def time_interleaved(works):
        cycle = [*works]
        cycle.append(cycle)
        works[0]()
        assert cupy.allocations[0]() is not None
        return [[1.0, 2.0, 6.0]]

    monkeypatch.setattr(on_gpu, "time_interleaved", time_interleaved)
    card = on_gpu.Card()
    with on_gpu.turn(card, []):
        assert card.time([(increment, [x])]) == 2
    assert not x.any() and cupy.calls == ["free, with 0 in use"]


def test_new_inputs_come_after_the_warm_up_and_before_the_timed_launch(cupy, monkeypatch):
    note = cupy.calls.append
    monkeypatch.setattr(on_gpu, "time_interleaved", lambda works: note("warm"))
    monkeypatch.setattr(on_gpu, "seconds_of", lambda works: note("timed") or [3.0])
    launch = SimpleNamespace(bind=lambda args: lambda: note(args[0]))
    assert on_gpu.Card().time_refilled(launch, ["run"], lambda: note("refill")) == 3
    assert cupy.calls == ["run", "warm", "run", "refill", "timed"] and not cupy.allocations


def test_clearing_the_card_after_a_fault_does_not_hide_the_fault(cupy, increment, x):
    cupy.error = RuntimeError("an illegal memory access")
    cupy.error.status = 700
    with pytest.raises(RejectedError) as raised:
        on_gpu.run_all(on_gpu.Card(), [("a case", increment, [x])])
    assert raised.value.verdict.cause == "gpu-fault"
    assert isinstance(raised.value.__context__, GpuFaultError)
