"""What each PTX instruction does. Importing a module puts its handlers in the table."""

from warpbook.emulator.instructions import (
    atomics,
    bits,
    bulk_copies,
    clusters,
    comparing,
    converting,
    copies,
    floating,
    integers,
    load_store,
    matrices,
    mbarriers,
    moves,
    tiles,
    warpgroups,
    warps,
)
from warpbook.emulator.instructions.decoding import decode

__all__ = [
    "atomics",
    "bits",
    "bulk_copies",
    "clusters",
    "comparing",
    "converting",
    "copies",
    "decode",
    "floating",
    "integers",
    "load_store",
    "matrices",
    "mbarriers",
    "moves",
    "tiles",
    "warpgroups",
    "warps",
]
