"""Each slip with an mbarrier is named, and its correct twin raises no alarm."""

import re

import numpy as np
import pytest
from emulating import BULK, floats, kernel, marked

from warpbook.errors import CompileError, NoEstimateError

pytestmark = pytest.mark.usefixtures("nvrtc")

SETUP = """__shared__ alignas(16) float stages[2][32]; __shared__ Barrier full[2], empty[2];
if (t == 0) for (int s = 0; s < 2; ++s) { full[s].init(1); empty[s].init(32); }
__syncthreads();
"""
LOOP = "for (int turn = 0; turn < 8; ++turn) { const int s = turn % 2, lap = turn / 2;\n"
PRODUCE = """empty[s].wait((lap + 1) % 2);
    full[s].arrive_expecting(128);
    fetch(stages[s], x + 32 * turn, 128, full[s]);
"""
CONSUME = """full[s].wait(lap % 2);
    y[32 * turn + t] = stages[s][31 - t];
    empty[s].arrive();
"""
PRODUCER, CONSUMER = f"if (t == 32) {LOOP}{PRODUCE}}}\n", f"if (t < 32) {LOOP}{CONSUME}}}\n"
# The scheduler lets the earlier code run ahead until it has to wait.
ORDERS = {
    "in step": f"{SETUP}{LOOP}if (t == 32) {{\n{PRODUCE}}} else if (t < 32) {{\n{CONSUME}}}}}",
    "producer first": SETUP + PRODUCER + CONSUMER,
    "consumer first": SETUP + CONSUMER + PRODUCER,
}


def ring(order, old="", new="", options=()):
    body = ORDERS[order]
    assert old in body
    return kernel(body.replace(old, new), before=BULK, options=options)


def line_of(made, text):
    (line,) = (n for n, each in enumerate(made.source.split("\n"), 1) if text in each)
    return line


@pytest.mark.parametrize("options", [(), ("-G",)])
@pytest.mark.parametrize("order", ORDERS)
def test_a_correct_ring_raises_no_alarm_whichever_side_runs_first(order, options):
    x, y = floats()
    report = ring(order, options=options).emulate(1, 64, (x, y))
    assert report.faults == ()
    assert (y == x.reshape(8, 32)[:, ::-1].ravel()).all()
    assert (report.loaded[0].total, report.global_load_sectors) == (1024, 32)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    ("old", "new", "detail", "blamed"),
    [
        ("full[s].wait(lap % 2);", "", "unwaited-copy", "= stages"),
        ("full[s].wait(lap % 2);", "full[s].wait(0);", "wrong-parity", "full[s].wait"),
        ("full[s].wait(lap % 2);", "full[s].wait(1 - lap % 2);", "wrong-parity", "full[s].wait"),
        ("wait((lap + 1) % 2)", "wait(lap % 2)", "wrong-parity", "empty[s].wait"),
        ("wait((lap + 1) % 2)", "wait(1)", "wrong-parity", "empty[s].wait"),
        ("empty[s].wait((lap + 1) % 2);", "", "early-refill", "fetch(stages"),
        ("empty[s].arrive();", "", "deadlock", "empty[s].wait"),
        ("expecting(128)", "expecting(256)", "missing-bytes", "arrive_expecting"),
        ("expecting(128)", "expecting(64)", "extra-bytes", "arrive_expecting"),
        ("init(32)", "init(1)", "extra-arrivals", "empty[s].arrive"),
        ("init(32)", "init(33)", "deadlock", "empty[s].wait"),
        ("__syncthreads();", "", "before-init", ".init("),
    ],
)
def test_a_slip_in_a_ring_is_named_whichever_side_runs_first(order, old, new, detail, blamed):
    broken = ring(order, old, new)
    first = broken.emulate(1, 64, floats()).faults[0]
    assert first.detail == detail, first
    assert line_of(broken, blamed) in first.lines, first


@pytest.mark.parametrize("order", ORDERS)
def test_a_release_before_the_read_is_an_early_refill(order):
    read = "y[32 * turn + t] = stages[s][31 - t];"
    broken = ring(order, f"{read}\n    empty[s].arrive();", f"empty[s].arrive();\n{read}")
    first = broken.emulate(1, 64, floats()).faults[0]
    assert first.detail == "early-refill", first
    assert first.lines == tuple(sorted(line_of(broken, each) for each in (read, "fetch(stages")))


def test_threads_that_only_wait_for_the_rest_do_not_hide_the_cause():
    body = ORDERS["producer first"].replace("(lap + 1) % 2", "lap % 2") + "__syncthreads();"
    (fault,) = kernel(body, before=BULK).emulate(1, 96, floats()).faults
    assert fault.detail == "wrong-parity"
    assert re.search(r"empty\[0\].*come to that barrier. Nobody goes first", fault.message)


@pytest.mark.parametrize(
    ("count", "rest", "detail", "words"),
    [
        (0, "gate.arrive();", "bad-count", "a count of 0"),
        (1 << 20, "gate.arrive();", "bad-count", "a count of 1,048,576"),
        (31, "gate.arrive();", "extra-arrivals", "up to thread 31 .* 32 arrivals.* too low"),
        (33, "gate.arrive(); gate.arrive();", "extra-arrivals", "second time .* a lap ahead"),
        (32, "gate.arrive(); DROP; gate.arrive();", "extra-arrivals", "no more arrivals"),
    ],
)
def test_a_count_that_does_not_fit_the_arrivals_is_named(count, rest, detail, words):
    drop = 'asm volatile("mbarrier.arrive_drop.b64 _, [%0];" :: "l"(&gate))'
    body = f"__shared__ Barrier gate; if (t == 0) gate.init(count);\n__syncthreads(); {rest}"
    made = kernel(body.replace("DROP", drop), "int count", BULK)
    (fault,) = made.emulate(1, 32, (count,)).faults
    assert fault.detail == detail and re.search(words, fault.message), fault


def test_two_wrappers_on_one_line_both_blame_that_line():
    wrappers = """__device__ void start(long* at, int count) {
      asm("mbarrier.init.b64 [%0], %1;" :: "l"(at), "r"(count));
    }
    __device__ void end(long* at) { asm("mbarrier.inval.b64 [%0];" :: "l"(at)); }"""
    made = kernel("__shared__ long gate; start(&gate, t); end(&gate);  // here", before=wrappers)
    assert made.emulate(1, 1, floats()).faults[0].lines == marked(made)


def test_a_breakpoint_is_a_trap():
    """CUTLASS's pipelines check their roles with one."""
    made = kernel('if (t == 32) asm volatile("brkpt;");  // here')
    assert made.emulate(1, 32, floats()).faults == ()
    (fault,) = made.emulate(1, 33, floats()).faults
    assert (fault.kind, fault.lines) == ("assert", marked(made))


def test_a_deadlock_says_who_waits_for_what():
    (fault,) = ring("producer first", "init(32)", "init(33)").emulate(1, 64, floats()).faults
    assert re.search(r"Thread 32 .*phase 0 .*lacks 1 of its 33 arrivals", fault.message)
    assert re.search(r"Thread 0 .*phase 1 .*lacks its one arrival", fault.message)
    assert [each.thread for each in fault.threads] == [(0,), (32,)]


ONE_COPY = """__shared__ alignas(16) float tile[32]; __shared__ Barrier full;
if (t == 0) { full.init(1); full.arrive_expecting(128);
  fetch(tile, x, 128, full);  // here
}
__syncthreads();
"""


def test_a_copy_lands_at_its_wait_and_not_at_a_barrier():
    x, y = floats()
    early = kernel(ONE_COPY + "y[t] = tile[t];\nfull.wait(0); y[32 + t] = tile[t];", before=BULK)
    assert early.emulate(1, 32, (x, y)).faults[0].detail == "unwaited-copy"
    assert np.isnan(y[:32]).all() and (y[32:64] == x[:32]).all()


@pytest.mark.parametrize(
    ("rest", "details"),
    [
        ("if (t == 0) full.wait(0);\n__syncthreads(); y[t] = tile[t % 32];", []),
        ("if (t % 32 == 0) full.wait(0);\n__syncwarp(); y[t] = tile[t % 32];", []),
        ("if (t % 32 == 0) full.wait(0);\ny[t] = tile[t % 32];", ["unwaited-copy"]),
        ("if (t < 32) full.wait(0);\ny[t] = tile[t % 32];", ["unwaited-copy"]),
        ("y[t] = 1;", ["early-exit"]),
    ],
)
def test_one_threads_wait_serves_those_that_come_after_it(rest, details):
    faults = kernel(ONE_COPY + rest, before=BULK).emulate(1, 64, floats()).faults
    assert [fault.detail for fault in faults][:1] == details


@pytest.mark.parametrize(
    ("old", "new", "kind", "words"),
    [
        ("x, 128,", "x, 120,", "misaligned", "120 bytes, which is not a multiple of 16"),
        ("x, 128,", "x + 1, 128,", "misaligned", "multiple of 16"),
        ("x, 128,", "x + 240, 128,", "out-of-bounds", "starts a copy from .*`x` has 256"),
        ("fetch(tile,", "fetch(tile + 4,", "out-of-bounds", "starts a copy to .*has 128 bytes"),
    ],
)
def test_a_bad_copy_stops_the_launch(old, new, kind, words):
    bad = kernel(ONE_COPY.replace(old, new) + "full.wait(0);", before=BULK)
    (fault,) = bad.emulate(1, 32, floats()).faults
    assert (fault.kind, fault.lines) == (kind, marked(bad))
    assert re.search(words, fault.message), fault


def test_a_barrier_that_is_not_there_is_named():
    never = kernel("__shared__ Barrier full;\nfull.arrive();  // here", before=BULK)
    (fault,) = never.emulate(1, 32, floats()).faults
    assert (fault.kind, fault.lines) == ("uninitialised", marked(never))
    body = """__shared__ struct { float tile[2]; Barrier full; } s;
    if (t == 0) s.full.init(1);
    __syncthreads();
    s.tile[t] = x[t];  // here
    __syncthreads();
    if (t == 0) s.full.arrive();  // here"""
    spoilt = kernel(body, before=BULK)
    (fault,) = spoilt.emulate(1, 3, floats()).faults
    assert (fault.detail, fault.lines) == ("overwritten", marked(spoilt))


def test_a_test_that_fails_lets_its_thread_do_something_else():
    body = """__shared__ Barrier gate;
    if (t == 0) {
      gate.init(1); y[0] = gate.has_ended(0); gate.arrive(); y[1] = gate.has_ended(0);
    }"""
    x, y = floats()
    assert kernel(body, before=BULK).emulate(1, 32, (x, y)).faults == ()
    assert y[:2].tolist() == [0, 1]


def test_a_wait_can_outlast_another_warps_spin_on_a_later_block():
    body = """__shared__ Barrier gate;
    if (t == 0) gate.init(1);
    __syncthreads();
    if (t == 0) {
      if (blockIdx.x == gridDim.x - 1) atomicExch(flag, 1);
      while (!atomicAdd(flag, 0)) {}
      gate.arrive();
    } else if (t == 32) { gate.wait(0); y[blockIdx.x] = 1; }"""
    flag, y = np.zeros(1, "i4"), np.zeros(40, "f4")
    assert kernel(body, "int* flag, float* y", BULK).emulate(40, 1024, (flag, y)).faults == ()
    assert y.all()


def test_there_is_no_estimate_of_what_the_model_lacks():
    with pytest.raises(NoEstimateError, match="the time of TMA is not modelled"):
        ring("in step").estimate(1, 64, floats())


def test_a_constant_count_of_zero_is_refused_before_it_can_crash_ptxas():
    none = kernel("__shared__ Barrier gate; if (t == 0) gate.init(0);", before=BULK)
    with pytest.raises(CompileError, match="a count of 0"):
        none.compile()


@pytest.mark.parametrize(("place", "details"), [("t", []), ("t / 2", ["early-refill"])])
def test_every_thread_may_start_a_copy_of_its_own(place, details):
    body = f"""__shared__ alignas(16) float tile[64][8]; __shared__ Barrier full[2];
    if (t < 2) full[t].init(32);
    __syncthreads();
    full[t / 32].arrive_expecting(32);
    fetch(tile[{place}], x + 8 * (63 - t), 32, full[t / 32]);
    full[0].wait(0); full[1].wait(0);
    for (int i = t; i < 512; i += 64) y[i] = tile[i / 8][i % 8];"""
    x, y = floats(512)
    faults = kernel(body, before=BULK).emulate(1, 64, (x, y)).faults
    assert [fault.detail for fault in faults][:1] == details
    assert details or (y == x.reshape(64, 8)[::-1].ravel()).all()
