"""Finds the plain loads that only take a first look for an atomic.

`old = *p; do { ... atomicCAS(p, old, ...) } while (...)` and `if (x > *p) atomicMax(p, x)` read
while others write. That is how NVIDIA's own guide writes them, and a stale value does no harm.
"""

from collections import defaultdict

from warpbook.emulator import flow
from warpbook.emulator.syntax import Instruction, Operand, Register


def find(body: list[Instruction]) -> set[Instruction]:
    checked = [
        i for i in body if i.root == "atom" and {"cas", "min", "max"} & set(i.opcode.split("."))
    ]
    if not checked:
        return set()
    found = set()
    loads: dict[Operand, list[Instruction]] = defaultdict(list)  # by address, since any barrier
    makers: dict[int, list[Instruction]] = defaultdict(list)
    for instruction in body:
        if instruction.root in ("bar", "barrier"):
            loads.clear()
        elif instruction.root == "ld":
            loads[instruction.operands[1]].append(instruction)
        elif instruction in checked:
            found.update(loads[instruction.operands[1]])
        for number in flow.results(instruction):
            makers[number].append(instruction)

    guesses = [i.operands[2] for i in checked if ".cas" in i.opcode]
    numbers = [guess.number for guess in guesses if isinstance(guess, Register)]
    for number in numbers:  # grows, as copies are followed back
        for maker in makers.pop(number, []):
            if maker.root == "ld":
                found.add(maker)
            elif maker.root in ("mov", "cvt"):
                numbers += flow.sources(maker)
    return found
