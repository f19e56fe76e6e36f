"""The judge's large case, made and checked on a real GPU."""

import numpy as np
import pytest
from answers import CAPSTONES
from cheats import HONEST, RIGHT, caching, swiglu

from warpbook import Kernel
from warpbook.judge import card_trial, compiling, large_case, on_gpu
from warpbook.judge.verdict import RejectedError
from warpbook.measuring.case import allocate, compared, expected_outputs
from warpbook.ops import SwiGLU
from warpbook.system import device

pytestmark = pytest.mark.gpu
SMALL = SwiGLU(2**20)


@pytest.fixture
def pool(monkeypatch):
    """The default one holds other tests' arrays."""
    cp = device.cupy()
    pool = cp.cuda.MemoryPool()
    monkeypatch.setattr(cp, "get_default_memory_pool", lambda: pool)
    monkeypatch.setattr(card_trial, "LARGE", 1)
    with cp.cuda.using_allocator(pool.malloc):
        yield pool
    cp.cuda.Stream.null.use()


def large(source, case=SMALL, name="swiglu"):
    launch = compiling.launch_on(Kernel(source, name), case)
    return large_case.LargeCase(on_gpu.Card(), case, launch)


def test_each_step_works_with_nothing_to_fall_back_on(pool):
    """The judge hides an error in these steps, by turning to the CPU. Here it shows."""
    cp, run = device.cupy(), large(HONEST)
    trial = card_trial.CardTrial(SMALL, decoy=True)
    decoy = trial.values["gate"].get()
    trial.refill()
    assert (trial.values["gate"].get() != decoy).mean() > 0.99 and not trial.is_right()
    run.card.run(run.launch, trial.args)
    assert not compared(expected_outputs(SMALL, trial.values)["y"], cp).problem
    assert trial.is_right()
    trial.host_copy().as_trial().require_right(run.launch, bool, ())


@pytest.mark.parametrize("operator", CAPSTONES.values(), ids=CAPSTONES)
def test_a_capstone_needs_neither_the_cpu_nor_more_than_a_6_gb_card(pool, monkeypatch, operator):
    pool.set_limit(size=5 << 30)
    monkeypatch.delattr(large_case, "GuardedTrial")
    monkeypatch.delattr(card_trial.CardTrial, "host_copy")
    run = large(operator.solution.read_text(), operator.large, operator.kernel)
    run.require_right(())
    seconds, _ = run.time_afresh()
    run.check()
    assert 0.7 < seconds / run.timed().seconds < 1.5 and pool.total_bytes() == 0


@pytest.mark.parametrize(
    ("trouble", "cause", "words"),
    [
        ("y[n] = 0;", "guard-zone", "after `y`"),
        ("gate[-1] = 0;", "guard-zone", "before `gate`"),
        ("gate[i] = 7;", "input-changed", "`gate`"),
        ("return;", "wrong-output", "1 is never written"),
        (f"y[i] = {RIGHT} + 0.01f; return;", "wrong-output", "`y[5000]`"),
    ],
)
def test_a_wrong_answer_gets_its_usual_verdict(pool, trouble, cause, words):
    with pytest.raises(RejectedError) as raised:
        large(swiglu(f"if (i == 5000) {{ {trouble} }}\ny[i] = {RIGHT};")).require_right(())
    assert raised.value.verdict.cause == cause and words in raised.value.verdict.message


def test_the_timed_launch_has_inputs_that_the_warm_up_did_not(pool):
    run = large(caching())
    run.time_afresh()
    with pytest.raises(RejectedError):
        run.check()


@pytest.mark.parametrize("copies", [1.5, 2.5])  # too few for the trial; and for its reference
def test_with_too_little_memory_the_cpu_takes_over(pool, copies):
    pool.set_limit(size=int(copies * SMALL.bytes))
    run = large(HONEST)
    run.require_right(())
    assert not run._on_card and run.timed().seconds


def test_arrays_from_the_host_can_be_checked_on_the_card(pool):
    given = allocate(SMALL.arguments, np)
    y = SMALL.reference(given).astype("float32")
    assert card_trial.is_right(SMALL, given, {"y": y})
    assert not card_trial.is_right(SMALL, given, {"y": y + 0.01})
