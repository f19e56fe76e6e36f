"""The `__constant__` and `__device__` variables that a piece of PTX declares."""

import functools
import math
import re
from dataclasses import dataclass

_DECLARATION = re.compile(
    r"^(?:\.\w+ )?\.(const|global) [^\n=]*?\.[a-z]+(\d+) ([\w$]+)((?:\[\d+\])*)( = .*)?;$", re.M
)
_FUNCTION = re.compile(
    r"^(?:\.\w+ )?\.(?:entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)[^{;]*\{(.*?)^\}$", re.M | re.S
)
_WORD = re.compile(r"[\w$]+")
_UNNAMED = ("_INTERNAL_", "_GLOBAL__N_")  # the compiler's names for an unnamed namespace


@dataclass(frozen=True)
class Symbol:
    symbol: str  # its name in the object code
    constant: bool  # it is `__constant__`
    size: int  # in bytes
    zeroed: bool  # it starts as zeros, whether the source says so or says nothing
    declaration: str

    @property
    def name(self) -> str:
        return name_of(self.symbol)

    @property
    def key(self) -> str:
        """What it is known by in every compilation of its source, unlike its symbol."""
        return self.name or self.symbol


@functools.lru_cache(maxsize=1024)
def name_of(symbol: str) -> str:
    """As C++ spells it: `filters::taps` for `_ZN7filters4tapsE`. Empty inside a function."""
    if not symbol.startswith("_Z"):
        return symbol
    parts, rest = [], symbol.removeprefix("_ZN")
    while found := re.match(r"L?(\d+)", rest):
        end = found.end() + int(found[1])
        parts.append(rest[found.end() : end])
        rest = rest[end:]
    return "::".join(part for part in parts if not part.startswith(_UNNAMED))


def is_private(symbol: str) -> bool:
    """Whether it is in an unnamed namespace, so that it differs in each compilation."""
    return any(word in symbol for word in _UNNAMED)


def declared(ptx: str) -> dict[str, Symbol]:
    """Without the compiler's own, or tables of addresses, which mean nothing in another module."""
    found = {}
    for match in _DECLARATION.finditer(ptx):
        space, bits, symbol, extents, initial = match.groups("")
        if not symbol.startswith(("$", "__")) and not re.search(r"[ {(][A-Za-z_$]", initial):
            size = int(bits) // 8 * math.prod(map(int, re.findall(r"\d+", extents)))
            found[symbol] = Symbol(symbol, space == "const", size, not initial, match[0])
    return found


def used_by(ptx: str, kernel: str) -> tuple[Symbol, ...]:
    """Those that the kernel names, or a function or a table that it can reach."""
    variables = declared(ptx)
    if not variables:
        return ()
    reached = _reached(ptx, kernel)
    return tuple(each for symbol, each in variables.items() if symbol in reached)


def reads_register(ptx: str, kernel: str, register: str) -> bool:
    """Whether the kernel, or a function that it can reach, names this special register."""
    return register in ptx and any(register in text for text in _reached(ptx, kernel).values())


def _reached(ptx: str, kernel: str) -> dict[str, str]:
    """The text of each function and variable that the kernel can come to."""
    texts = dict(_FUNCTION.findall(ptx)) | {m[3]: m[5] or "" for m in _DECLARATION.finditer(ptx)}
    reached = [kernel]
    for name in reached:
        reached += (texts.keys() & _WORD.findall(texts.get(name, ""))).difference(reached)
    return {name: texts.get(name, "") for name in reached}
