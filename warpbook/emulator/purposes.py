"""What a load is for, which decides whether it may run against other threads' writes."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from warpbook.emulator import flow
from warpbook.emulator.syntax import Instruction, Operand, Register


def peeks(body: list[Instruction]) -> set[Instruction]:
    """The plain loads that only take a first look for an atomic.

    `old = *p; do { ... atomicCAS(p, old, ...) } while (...)` and `if (x > *p) atomicMax(p, x)` read
    while others write. A stale value does no harm there, since the atomic checks it.
    """
    checked = [
        i for i in body if i.root == "atom" and {"cas", "min", "max"} & {*i.opcode.split(".")}
    ]
    found = set()
    loads: dict[Operand, list[Instruction]] = defaultdict(list)  # by address, since any barrier
    for instruction in body if checked else []:
        if instruction.root in ("bar", "barrier"):
            loads.clear()
        elif instruction.root == "ld":
            loads[instruction.operands[1]].append(instruction)
        elif instruction in checked:
            found.update(loads[instruction.operands[1]])
    guesses = [i.operands[2] for i in checked if ".cas" in i.opcode]
    numbers = [guess.number for guess in guesses if isinstance(guess, Register)]
    return found | _loads_behind(body, numbers, lambda maker: maker.root in ("mov", "cvt"))


def signals(body: list[Instruction]) -> set[Instruction]:
    """The volatile loads that may be of a flag: their value is tested, or handed to a caller."""
    if not any(".volatile" in each.opcode for each in body):
        return set()
    users = (each for each in body if each.root == "setp" or each.opcode.startswith("st.param"))
    return _loads_behind(body, [n for user in users for n in flow.sources(user)], lambda _: True)


def _loads_behind(
    body: list[Instruction], registers: Iterable[int], passes: Callable[[Instruction], bool]
) -> set[Instruction]:
    """The loads whose values reach these registers, through instructions that pass them on."""
    found, numbers = set(), list(registers)
    makers: dict[int, list[Instruction]] = defaultdict(list)
    for instruction in body if numbers else []:
        for number in flow.results(instruction):
            makers[number].append(instruction)
    for number in numbers:  # which grows
        for maker in makers.pop(number, []):
            if maker.root == "ld":
                found.add(maker)
            elif passes(maker):
                numbers += flow.sources(maker)
    return found
