"""PTX as a stream of tokens, and the numbers in it."""

import operator
import re
from bisect import bisect
from collections.abc import Callable

from warpbook.emulator.ptx.syntax import Literal

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/
    |(   \.(?:loc|file|version|target|address_size)\b[^\n]*  # these end with their line
        |"[^"\n]*"
        |\d+\.\d*(?:[eE][+-]?\d+)?
        |\.\w+
        |[\w%$][\w$.]*(?:::[\w.]+)*
        |<<|>>|\S
    )""",
    re.VERBOSE | re.DOTALL,
)
# C's operators, from the loosest binding to the tightest.
_LEVELS: list[dict[str, Callable[[int, int], int]]] = [
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"<<": operator.lshift, ">>": operator.rshift},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul},
]


class Tokens:
    """Whatever cannot be read raises ValueError, or IndexError at the end of the text."""

    def __init__(self, ptx: str) -> None:
        found = [each for each in _TOKEN.finditer(ptx) if each[1]]
        self.tokens, self._starts = [each[1] for each in found], [each.start() for each in found]
        self._line_ends = [each.start() for each in re.finditer("\n", ptx)]
        self.at = 0

    def line(self) -> int:
        """That of the next token."""
        return bisect(self._line_ends, self._starts[self.at]) + 1

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead]

    def take(self) -> str:
        self.at += 1
        return self.tokens[self.at - 1]

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        self.at += found
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise ValueError(token)

    def skip_past(self, token: str) -> None:
        self.at = self.tokens.index(token, self.at) + 1

    def at_number(self) -> bool:
        ahead = 0
        while self.peek(ahead) in ("(", "-", "~"):
            ahead += 1
        return self.peek(ahead)[0].isdigit()

    def number(self) -> Literal:
        """A float, or an integer expression."""
        negative = self.peek() == "-"
        word = self.peek(negative)
        if re.fullmatch(r"0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}", word):
            bits = 4 * len(word[2:])
            found = Literal(int(word[2:], 16) ^ negative << bits - 1, bits)
        elif "." in word:
            found = Literal(-float(word) if negative else float(word))
        else:
            return Literal(self.integer())
        self.at += 1 + negative
        return found

    def integer(self, level: int = 0) -> int:
        if level < len(_LEVELS):
            value = self.integer(level + 1)
            while self.peek() in _LEVELS[level]:
                value = _LEVELS[level][self.take()](value, self.integer(level + 1))
            return value
        word = self.take().removesuffix("U")
        if word in ("+", "-", "~"):
            value = self.integer(level)
            return {"+": value, "-": -value, "~": ~value}[word]
        if word == "(":
            value = self.integer()
            self.expect(")")
            return value
        return int(word, 8 if re.fullmatch(r"0\d+", word) else 0)
