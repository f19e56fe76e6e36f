"""Finds the registers that hold a wgmma's operands, or copies of them."""

from collections import defaultdict

from warpbook.emulator.ptx import flow
from warpbook.emulator.ptx.syntax import Function, Instruction, Register, Vector, leaves


def held(multiply: Instruction) -> list[int]:
    """Its sums, and then its A if that is in registers."""
    lists = [each for each in multiply.operands[:2] if isinstance(each, Vector)]
    return [leaf.number for each in lists for leaf in leaves(each) if isinstance(leaf, Register)]


def only_copies(instruction: Instruction) -> bool:
    """ptxas gives both sides of such a copy one register, or puts it after the wait."""
    return instruction.root in ("mov", "selp")


def watched(function: Function) -> set[int]:
    found = {n for each in function.body if each.root == "wgmma" for n in held(each)}
    links: dict[int, set[int]] = defaultdict(set)
    for each in filter(only_copies, function.body if found else ()):
        sides = {*flow.results(each), *flow.sources(each)[:2]}
        for number in sides:
            links[number] |= sides
    unseen = list(found)
    while unseen:
        new = links[unseen.pop()] - found
        found |= new
        unseen += new
    return found
