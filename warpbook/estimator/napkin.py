"""From each limit's time to the time of the launch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from warpbook.estimator import atomics, caches, costs, hbm, latency, pipes
from warpbook.estimator.cards import Card
from warpbook.estimator.costs import Cost, total
from warpbook.estimator.work import Work
from warpbook.models.hardware import ceil_div

# How sharply the longest of several times takes over from the others. Parts of the GPU work side by
# side, and get in each other's way a little. Warps that queue for them lose more.
_PARTS, _QUEUEING = 4, 2
# An instruction goes to one of these. Conversions and special functions share a pipe.
_PIPES = [(each,) for each in (costs.FP32, costs.FP64, costs.INTEGER, costs.TENSOR, costs.BARRIERS)]
_PIPES += [(costs.CONVERSIONS, costs.SPECIAL)]  # type: ignore[list-item]


@dataclass(frozen=True)
class Napkin:
    cycles: float  # of the whole launch
    costs: Sequence[Cost]  # the same, as if each limit were the only one


def overlapped(sharpness: float, *times: float) -> float:
    """The longest of these times, and a little more for each that comes close to it.

    With a sharpness of 1 the times add up. As it grows, the result nears the roofline's `max`.
    """
    return float(sum(each**sharpness for each in times) ** (1 / sharpness))


def work_out(work: Work, card: Card, other_bytes: float = 0) -> Napkin:
    """`other_bytes` pass through L2 between one such launch and the next."""
    blocks, sms = work.geometry.blocks, card.gpu.sms
    even = blocks / sms  # blocks an SM, if they could be shared out evenly
    arrays = hbm.footprints(work)
    transfers = hbm.of(work, card, list(arrays.values()), other_bytes)
    link, queue = caches.link(work, card), atomics.in_l2(work, card, arrays)
    in_sm = [*pipes.of(work, card), *caches.l1(work, card), *atomics.in_shared_memory(work, card)]
    path = latency.of(work, card, transfers.shares)
    turnover = card.by_warps("turnover", work.geometry.warps)

    def running(count: float, waves: float, longest: float) -> float:
        """With so many blocks on the busiest SM, which runs them in so many waves."""
        busy = overlapped(
            _PARTS,
            count * max(total(in_sm, *limits) for limits in [(costs.ISSUE,), *_PIPES]),
            count * total(in_sm, costs.L1, costs.ATOMICS),
            max(even * total(link.costs), count * link.alone),
            even * total(transfers.costs),
        )
        waiting = max(waves * total(path.costs) + max(0, waves - 1) * turnover, longest)
        return max(overlapped(_QUEUEING, busy, waiting), even * card["block"], even * total(queue))

    busiest = ceil_div(blocks, sms)
    cycles = running(busiest, ceil_div(busiest, work.room), total(path.slowest))
    # What uneven shares lose is the difference from a launch that could be cut anywhere.
    waves = max(even / work.room, min(1, even))
    lost = max(0, cycles - running(even, waves, 0))

    # Atomics are held up either by their number or by their busiest address, and not by both.
    sent = [cost for cost in link.costs if cost.limit == costs.ATOMICS]
    shared = [cost for cost in link.costs if cost.limit == costs.L2] + max(sent, queue, key=total)
    found = [
        *(replace(c, cycles=c.cycles * even) for c in (*in_sm, *transfers.costs, *shared)),
        *(replace(c, cycles=c.cycles * waves) for c in path.costs),
        Cost(costs.LATENCY, "blocks that do little each", 0, max(0, waves - 1) * turnover),
        *_uneven(lost, path, waves, few=blocks < sms),
        Cost(costs.LAUNCH, "the launch itself", 0, card["launch"]),
        Cost(costs.LAUNCH, "the number of blocks", 0, even * card["block"]),
    ]
    return Napkin(card["launch"] + cycles, found)


def _uneven(lost: float, path: latency.Path, waves: float, few: bool) -> list[Cost]:
    """Why some SMs are done before others."""
    longest = total(path.slowest)
    if longest > 2 * max(1, waves) * total(path.costs):
        cause = "a few blocks that do far more than the rest"
        return [Cost(costs.WAVES, cause, c.line, lost * c.cycles / longest) for c in path.slowest]
    return [Cost(costs.WAVES, "too few blocks" if few else "an uneven last wave", 0, lost)]
