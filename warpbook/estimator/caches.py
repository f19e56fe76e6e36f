"""The time that a block's accesses take of shared memory and L1, and of the way to L2."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from warpbook.estimator import costs
from warpbook.estimator.cards import Card
from warpbook.estimator.costs import Cost
from warpbook.estimator.machine_code import Op
from warpbook.estimator.traffic import Use
from warpbook.estimator.work import Work
from warpbook.models.memory import LINE, SECTOR

_WASTEFUL = 1.8  # times the least that an access of so many bytes could cost
_SECTORS_IN = 2  # that one SM can take from L2 in a cycle. It can send one


@dataclass(frozen=True)
class Link:
    """Between the SMs and L2, whose two directions work at the same time."""

    costs: list[Cost]  # of the busier one, when all SMs use it
    alone: float  # cycles, for an SM that has it to itself


def l1(work: Work, card: Card) -> Iterator[Cost]:
    """L1 and shared memory are one unit, which serves one wavefront a cycle."""
    for use in work.traffic.uses:
        count, space = work.means(use), use.region.space
        if space == "local" or (space == "shared" and use.site.verb == "updates"):
            continue
        steps = count["wavefronts"] * work.kept.get(use.site.instruction, 1)
        if space == "shared":
            wasteful = steps > _WASTEFUL * max(count["requests"], count["bytes"] / LINE)
            cause = "bank conflicts" if wasteful else "accesses to shared memory"
        else:
            cause = _uncoalesced(use, count) or "accesses to L1"
        yield Cost(costs.L1, cause, use.line, (steps + count["l2_lines"]) * card["wavefront"])
    for op, lines, _ in _local(work):
        yield Cost(costs.L1, "local memory", op.line, lines * card["wavefront"])


def link(work: Work, card: Card) -> Link:
    inward, outward, sectors, steps = [], [], 0.0, 0.0
    for use in work.traffic.uses:
        if use.region.space != "global":
            continue
        count, verb = work.means(use), use.site.verb
        moved = SECTOR * count["l2_sectors" if verb == "reads" else "sectors"]
        repeats = moved * work.geometry.blocks > _WASTEFUL * use.region.size
        cause = _uncoalesced(use, count) or ("traffic to L2" if repeats else "L2's bandwidth")
        if verb == "reads":
            cycles = max(
                count["l2_sectors"] * card["L2 read"], count["l2_lines"] * card["L2 request"]
            )
            inward.append(Cost(costs.L2, cause, use.line, cycles))
            sectors += max(count["l2_sectors"], _SECTORS_IN * count["l2_lines"])
            sent = count["l2_lines"] / 2  # the request itself
            cycles = sent * card["L2 write"]
        elif verb == "writes":  # a request that leaves gaps in its sectors has to say where
            sent = count["sectors"] + count["lines"] * (
                count["bytes"] < 0.99 * SECTOR * count["sectors"]
            )
            cycles = sent * card["L2 write"]
        else:
            sent, cause = count["sectors"] + count["lines"], "atomics"
            cycles = max(
                count["lines"] * card["atomic request"], count["sectors"] * card["atomic sector"]
            )
        outward.append(
            Cost(costs.ATOMICS if verb == "updates" else costs.L2, cause, use.line, cycles)
        )
        steps += sent
    for op, lines, whole in _local(work):
        if op.root == "STL":  # L1 writes it through
            sent = max(whole * LINE / SECTOR, 2 * lines)
            outward.append(Cost(costs.L2, "local memory", op.line, sent * card["L2 write"]))
            steps += sent
    return Link(max(inward, outward, key=costs.total), max(sectors / _SECTORS_IN, steps))


def _uncoalesced(use: Use, count: Mapping[str, float]) -> str:
    """The cause, if a request touches more sectors than a line has, and uses little of them."""
    touched = count["sectors"] * SECTOR
    if touched <= LINE * count["requests"]:
        return ""
    if use.site.instruction and use.site.instruction.root == "wmma":
        return "fragments in global memory"
    if touched <= _WASTEFUL * count["bytes"]:
        return ""
    return "uncoalesced loads" if use.site.verb == "reads" else "uncoalesced stores"


def _local(work: Work) -> Iterator[tuple[Op, float, float]]:
    """Each access to local memory, the lines that it touches, and the fewest that would hold it.

    Spilled registers are only in the machine code, and all lanes have them at the same index.
    """
    scatter = {
        use.site.instruction: count["lines"] / count["requests"]
        for use in work.traffic.uses
        if use.region.space == "local" and (count := work.means(use))["requests"]
    }
    for stretch, runs in work.counts.items():
        for op in stretch.ops:
            if op.root in ("LDL", "STL"):
                whole = work.sample.mean(runs.warps) * max(1, op.width // 4)
                yield op, whole * scatter.get(op.origin, 1), whole
