"""What the prose of the Hopper workshops claims, held against the recordings."""

import pytest
from replaying import replay, rising, speeds

from warpbook import Kernel
from warpbook.exercises import check_emulated
from warpbook.measuring import disassemble
from warpbook.ops import hopper_attention_ladder, hopper_ladder

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("course", "no_gpu", "nvrtc")]


def ratios(groups):
    return {name: run.rows[0].tflops / run.rows[1].tflops for name, run in groups.items()}


def keys(ladder):
    return {label: kernel.key() for label, kernel in ladder.items()}


def edited(kernel, old, new):
    assert old in kernel.source
    return Kernel(kernel.source.replace(old, new), kernel.name, kernel.options)


def fault(kernel, case):
    verdict = check_emulated(kernel, case)
    assert verdict.cause in ("race", "hang")
    return verdict.message


def test_hopper_1():
    nb = replay("hopper_1")
    assert keys(nb.ladder()) == keys(hopper_ladder())
    assert nb.out.tolist() == [256 + 4, 256, 64]

    sass = disassemble(nb.rung1, nb.case)
    assert [len(sass.only(name)) for name in ("UTMALDG", "HGMMA", "SYNCS")] == [3, 8, 4]
    assert 65536 // (128 * nb.rung1.compile().registers) == 3  # blocks on an SM
    assert 65536 // (256 * nb.rung2.compile().registers) == 1
    assert nb.rung7.compile().registers == 168

    assert nb.landed[1].tolist() == [2, 1, 4, 3, 6, 5, 0, 7]
    assert "waited there for parity 0 while `full` was in phase 1" in fault(nb.careless, nb.small)
    assert "nothing to say that the wgmma has finished" in fault(nb.hasty, nb.small)
    ran = [nb.relay.source.split("\n")[step.line - 1].strip()[:5] for step in nb.traced.steps]
    waits_and_copies = [each for each in ran if each in ("empty", "load_", "y[t] ")]
    assert waits_and_copies[:7] == [*["empty", "load_"] * 2, "empty", "y[t] ", "y[t] "]
    assert not nb.traced.faults and nb.stuck.detail == "deadlock"
    assert "phase 1 of `full[0]`" in nb.stuck.message  # which is turn 2
    assert "phase 0 of `empty[0]`" in nb.stuck.message
    assert [each.detail for each in nb.unfenced] == ["proxy-fence"]
    box = nb.np.zeros((8, 64), nb.ml_dtypes.bfloat16)
    assert (
        not edited(nb.hand_over, "// show", "show").emulate(1, 64, (box,)).faults and box[7].all()
    )

    assert all(timing.error < 0.004 for timing in nb.awkward)
    errors = {tuple(each.error for each in nb.awkward.series(label)) for label in nb.ladder()}
    assert len(errors) == 1  # the same for every rung
    assert [report.errors for report in nb.reports] == [0, 0, 0]

    *ours, peer = speeds(nb.stairs)
    gains = {rung: ours[rung - 1] - ours[rung - 2] for rung in range(2, 8)}
    assert set(sorted(gains, key=gains.get)[-2:]) == {3, 5}
    assert max(gains[2], gains[6]) < 0.02 * peer
    assert ours[3] < 0.95 * peer and ours[4] > 0.98 * peer  # rung 5 reaches cuBLAS
    lonely, first, second = speeds(nb.alone)
    assert first > 2 * lonely and second == pytest.approx(first, rel=0.1)

    *_, before, clusters, last = nb.counted.counters.values()
    assert clusters["L2"] == pytest.approx(before["L2"], rel=0.1)
    assert before["L2"] < 0.9 * 48 * 1024 * 64 * 512  # less than its blocks ask for
    busy = [each["busy"] for each in nb.counted.counters.values()]
    assert set(sorted(range(2, 8), key=lambda n: busy[n - 1] - busy[n - 2])[-2:]) == {3, 5}
    assert before["busy"] > 85 and last["clock"] < 1.7e9

    assert list(ratios(nb.sizes).values()) == pytest.approx([1, 1, 1], rel=0.05)
    assert ours[-1] < nb.sizes["4096³"].rows[0].tflops
    simt, mma, wgmma = (speeds(run)[:-1] for run in nb.whole.values())
    _, fp16, bf16 = (run["cuBLAS"].tflops for run in nb.whole.values())
    assert bf16 < fp16 < nb.sizes["4096³"]["cuBLAS"].tflops  # the long run slows it, not bf16
    assert mma[0] < simt[-1] and wgmma[0] == pytest.approx(mma[-1], rel=0.1)
    assert mma[-1] < 0.8 * fp16 and wgmma[-1] == pytest.approx(bf16, rel=0.05)


def test_hopper_2():
    nb = replay("hopper_2")
    assert keys(nb.ladder()) == keys(hopper_attention_ladder())
    assert "uses a sum" in fault(edited(nb.rung3, "ies<1>", "ies<2>"), nb.small)
    assert check_emulated(edited(nb.rung3, "ies<1>", "ies<0>"), nb.small).passed
    assert "of `Vs.empty[0]`" in fault(edited(nb.rung3, "Vs.release(step - 1);", ""), nb.small)
    assert nb.rescales[0] > 16 and nb.rescales[8] == 1
    assert all(not timing.problem and timing.error < 0.004 for timing in nb.awkward)
    assert [report.errors for report in nb.reports] == [0, 0, 0]

    *ours, always, flash, cudnn = speeds(nb.stairs)
    assert rising(ours) and ours[0] == pytest.approx(flash, rel=0.2)
    assert ours[1] < cudnn < ours[2] and cudnn < always < ours[-1]
    assert ours[1] - ours[0] > ours[2] - ours[1] > ours[3] - ours[2]
    for label in nb.best:
        speed = nb.speeds[label]
        assert speed["d 64, causal"] < speed["d 64"] < speed["d 128, causal"] < speed["d 128"]

    exponentials = [count for name, count in nb.runs if name == "MUFU.EX2"]
    assert sum(exponentials) == 64 + 2
    assert exponentials[0] < exponentials[1]  # most have moved past the second wait
