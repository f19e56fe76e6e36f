"""Gives an asynchronous instruction the line that calls it, where a function only wraps it.

A pipeline's waits all go through one such function, whose own line would tell none from another.
"""

from collections import defaultdict

from warpbook.emulator.ptx import flow
from warpbook.emulator.ptx.syntax import Function, Instruction

_WRAPPED = ("mbarrier", "wgmma", "cp.async.bulk", "cp.reduce", "st.async", "barrier.cluster")


def use_callers_lines(function: Function) -> None:
    by_call: dict[tuple[tuple[int, ...], str], list[Instruction]] = defaultdict(list)
    for each in function.body:
        if each.opcode.startswith(_WRAPPED) and len(each.lines) > 1:
            by_call[each.lines[1:], each.inlined_from].append(each)
    for (call, _), made in by_call.items():
        is_one = len({each.line for each in made}) == 1 or all(map(flow.awaits_phase, made))
        if is_one and not any(each.in_header for each in made):
            for each in made:
                each.lines = call
