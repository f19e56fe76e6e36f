"""CUDA source as text: reading it, its tokens, and the little that a regex can safely find."""

import codecs
import functools
import re
from pathlib import Path

from warpbook.errors import CompileError

_LITERAL = r"""R"(?P<end>\w*)\(.*?\)(?P=end)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_NUMBER = r"(?<!\w)\.?\d(?:[eEpP][+-]|'\w|[\w.])*"
_COMMENT = r"//(?:\\\n|[^\n])*|/\*.*?\*/"
_OPERATOR = r"<<=|>>=|\.\.\.|->\*?|::|##|\+\+|--|<<|>>|&&|\|\||[-+*/%&|^!=<>]="
_NESTED = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"  # brackets, up to three deep
_COMMENTS = re.compile(rf"{_LITERAL}|{_NUMBER}|(?P<comment>{_COMMENT})", re.DOTALL)
# `F(` straight after #define is one token: with a space between, it is another macro.
_TOKENS = re.compile(
    rf"{_LITERAL}|{_NUMBER}|define[ \t]+\w+\(|\w+|{_OPERATOR}|\n|\S", re.DOTALL | re.ASCII
)


def read(path: Path) -> str:
    """A source file's text, whichever editor saved it."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise CompileError(f"cannot read {path}: {error.strerror}") from None
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return tidy(raw.decode("utf-16", errors="replace"))
    try:
        return tidy(raw.decode())
    except UnicodeDecodeError:
        return tidy(raw.decode("cp1252", errors="replace"))


def tidy(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


@functools.lru_cache(maxsize=512)
def without_comments(text: str) -> str:
    """The text with its comments blanked out, so that every position stays where it was."""
    return _COMMENTS.sub(lambda m: re.sub(r".", " ", m[0]) if m["comment"] else m[0], text)


def tokens(text: str) -> list[str]:
    """What the compiler sees: no comments, and line ends only where they end a # line."""
    found: list[str] = []
    in_directive = False
    # A comment is one space to the compiler, even when it spans lines.
    code = _COMMENTS.sub(lambda m: " " if m["comment"] else m[0], text).replace("\\\n", "")
    for match in _TOKENS.finditer(code + "\n"):
        token = match[0]
        if token != "\n" or in_directive:
            found.append(token)
        in_directive = token == "#" or (in_directive and token != "\n")
    return found


@functools.lru_cache(maxsize=512)
def included_names(text: str) -> list[str]:
    return re.findall(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', without_comments(text), re.M)


@functools.lru_cache(maxsize=512)
def kernels(text: str) -> dict[str, list[str]]:
    """Each __global__ function's parameter names. Their types are the compiler's business."""
    code = re.sub(rf"__(?!global)\w+__\s*{_NESTED}", " ", without_comments(text))  # attributes
    found = {}
    for name, listed in re.findall(rf"__global__[\s\w]*?(\w+)\s*({_NESTED})", code):
        plain = re.sub(rf"<[^()]*?>|\[[^\]]*\]|=(?:[^,(]|{_NESTED})*", "", listed[1:-1])
        words = [re.findall(r"[A-Za-z_]\w*", part) for part in plain.split(",")]
        found[name] = [part[-1] for part in words if part and part != ["void"]]
    return found


def with_constant(text: str, name: str, value: int | float | bool) -> str:
    """The text with another value in `constexpr T name = ...;`."""
    pattern = rf"\bconstexpr\s[^;{{}}]*?\b{re.escape(name)}\s*=(?!=)\s*((?:[^;,(]|{_NESTED})*)[;,]"
    found = list(re.finditer(pattern, without_comments(text)))
    if len(found) != 1:
        raise CompileError(
            f"cannot set {name}: the source needs exactly one line such as "
            f"`constexpr int {name} = 1;`, and has {len(found)}"
        )
    start, end = found[0].span(1)
    return text[:start] + str(value).lower() + "\n" * text.count("\n", start, end) + text[end:]
