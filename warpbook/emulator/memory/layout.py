"""Gives each of a program's variables and functions an address.

Shared variables normally lie far apart. A descriptor of wgmma has only 18 bits for an address, and
a cluster puts a block's rank above bit 24, so for kernels with either they are packed close.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from warpbook.emulator.memory import regions
from warpbook.emulator.ptx.syntax import Address, Function, Literal, Name, Operand, Variable
from warpbook.emulator.threads import Values
from warpbook.errors import UnsupportedError

RANK_SHIFT = 24
IN_BLOCK = (1 << RANK_SHIFT) - 1  # the bits of a packed address that are the same in every block
_PATTERN = 1024  # bytes, after which the widest swizzle repeats
_PACKED_START, _PACKED_SPARE = 4 * _PATTERN, 24  # the second counts in patterns, for all the gaps


class Layout:
    def __init__(
        self,
        named: list[Variable],
        functions: list[Function],
        system_calls: Iterable[str],
        packed: bool = False,
        has_ranks: bool = False,
    ) -> None:
        self.is_packed, self.has_ranks = packed, has_ranks
        # Where the shared memory for libraries is.
        self.reserved = _PACKED_START - _PATTERN if packed else regions.address_of(-1)
        self._starts = [self.reserved - _PATTERN] * packed  # of each packed region's surroundings
        self.addresses: dict[Variable | str, int] = {}  # functions are found by name
        self.variables: dict[int, Variable] = {}  # by the number of their region
        self.static_shared = 0
        everything = list(dict.fromkeys(named))
        for function in functions:
            everything += [v for v in function.parameters + function.results if v not in everything]
        shared = [v for v in everything if v.space == "shared"]
        for number, variable in enumerate((v for v in everything if v not in shared), 1):
            self.variables[number] = variable
            self.addresses[variable] = regions.address_of(number)
        self.first_free = len(self.variables) + 3  # one region stands for the functions
        self.grid_barrier = regions.address_of(self.first_free - 2)
        for i, name in enumerate([*system_calls, *(function.name for function in functions)]):
            self.addresses[name] = regions.address_of(self.first_free - 1) + 16 * i

        # Shared variables keep the place within a bank's row that they have when packed.
        dynamic = [v for v in shared if not v.size]
        self.dynamic_name = regions.readable(dynamic[0].name) if dynamic else None
        placed = [v for v in shared if v.size] + dynamic[:1]
        gap = _PATTERN * (_PACKED_SPARE // max(1, len(placed)))
        for number, variable in enumerate(placed, 2):
            align = variable.align if variable.size else max(16, *(v.align for v in dynamic))
            start = -(-self.static_shared // align) * align
            self.variables[-number] = variable
            base = _PACKED_START + (number - 1) * gap if packed else regions.address_of(-number)
            self._starts += [base + start - gap // 2] * packed
            for alias in [variable] if variable.size else dynamic:
                self.addresses[alias] = base + start
            self.static_shared = start + variable.size

        # As on a GPU, __device__ variables keep their values from one launch to the next.
        self.statics = {
            number: self._initial(variable)
            for number, variable in self.variables.items()
            if variable.space in ("global", "const")
        }

    def number_at(self, address: Any) -> Any:
        """The number of the region nearest to each address."""
        if not self.is_packed:
            return regions.number_at(address)
        packed = -np.searchsorted(self._starts, address & IN_BLOCK, "right")
        return np.where(address >> 32 == 0, packed, regions.number_at(address))[()]

    def _initial(self, variable: Variable) -> Values:
        data = np.zeros(variable.size, np.uint8)
        if variable.initial:
            values = [self._initial_value(each) % 2**64 for each in variable.initial]
            data.view(f"u{variable.item}")[: len(values)] = np.array(values, np.uint64)
        return data

    def _initial_value(self, operand: Operand) -> int:
        match operand:
            case Literal(int(value)):
                return value
            case Address(base, offset):
                return self._initial_value(base) + offset
            case Variable() | Name():
                return self.addresses.get(operand.text if isinstance(operand, Name) else operand, 0)
        raise UnsupportedError(f"the emulator cannot read the initial value {operand}")
