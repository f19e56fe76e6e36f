"""Reads NVRTC's log, and says what to do about the errors that a whole file can meet."""

import itertools
import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from warpbook.compiler import libraries

ADVICE = "\n\nWhat to do: "  # between the log and the advice, in an error's text
NAME_MAP = "__nv_name_map"  # the file that NVRTC blames for a wrong kernel name
_ERROR = re.compile(r"^(.+)\((\d+)\): (?:catastrophic )?error(?: #[\w-]+)?: (.*(?:\n .*)*)", re.M)
_UNKNOWN = re.compile(r"undefined|has no member|not defined|is not a template|before it is defined")
_BUILT_IN = {"vprintf", "malloc", "free", "__assertfail"}  # the driver links these


@dataclass(frozen=True)
class Error:
    places: tuple[tuple[str, int], ...]  # its file and line, then those that instantiated it
    message: str
    line: str  # the source's, as quoted

    @property
    def unknown_names(self) -> set[str]:
        """The names that the compiler may have found no definition of."""
        if self.message.startswith('name followed by "::"'):
            return set(re.findall(r"(\w+)\s*(?:<.*>\s*)?::", self.line))
        if not _UNKNOWN.search(self.message):
            return set()
        quoted = re.findall(r'"([^"]*)"', self.message) or self.message.split()[:1]
        return set(re.findall(r"\w+", re.sub(r"\(.*", "", quoted[-1])))

    @property
    def derails(self) -> bool:
        """After a syntax error the compiler skips some text, so later errors may be false."""
        return self.message.startswith("expected")


def errors(log: str) -> list[Error]:
    found = []
    for file, line, rest in _ERROR.findall(log):
        callers = [(f, n) for n, f in re.findall(r"at line (\d+) of (.+?)\)?$", rest, re.M)]
        places = [(file, line), *(callers[-1:] if "detected during" in rest else ())]
        message, *more = rest.split("\n")
        quoted = next((a for a, b in itertools.pairwise(more) if b.strip() == "^"), "")
        found.append(
            Error(tuple((os.path.normpath(f), int(n)) for f, n in places), message, quoted)
        )
    return found


def unresolved(ptx: str) -> list[str]:
    """The functions that the code calls and does not define."""
    called = re.findall(r"^\.extern \.func\s+(?:\([^)]*\)\s*)?([\w$]+)", ptx, re.M)
    return [symbol for symbol in called if symbol not in _BUILT_IN]


def without_unused(log: str, names: Collection[str]) -> str:
    """Without the warnings that these are never used: the host code that used them is gone."""
    unused = r'^.*: warning #(?:177|550)-D: \w+ "(?:[^"(]*::)?(\w+).*\n(?: .*\n)*\n?'
    log = re.sub(unused, lambda found: "" if found[1] in names else found[0], log, flags=re.M)
    return log if ": warning" in log else re.sub(r"^Remark: .*\n*", "", log, flags=re.M)


def with_few_notes(log: str) -> str:
    """The compiler adds a note for each overload that does not fit. The first two are kept."""
    note = r"(?:.*\): note #.*\n(?: .*\n)*)"
    return re.sub(rf"(?m)^({note}{{2}}){note}{{2,}}", r"\1... and more such notes\n", log)


def advice(log: str, not_found: Sequence[str]) -> str:
    """What to add to the text of a failed compilation. It is empty for an ordinary mistake."""
    found = errors(log)
    said = [libraries.remedy(error.message, error.line) for error in found]
    unexplained = any(e.unknown_names and not r for e, r in zip(found, said, strict=False))
    said += [libraries.remedy(fatal, "") for fatal in re.findall(r"^ptxas fatal.*", log, re.M)]
    if not_found and unexplained and any(e.places[0][0] != NAME_MAP for e in found):
        said.append(f"{libraries.absent(not_found)} If the kernel needs it, {libraries.FIND_IT}.")
    return ADVICE + " ".join(dict.fromkeys(filter(None, said))) if any(said) else ""


def has_barrier_of_none(ptx: str) -> bool:
    """Whether an mbarrier's count is the constant 0. ptxas takes its process down with that."""
    for function in ptx.split("\n}\n") if "mbarrier.init" in ptx else ():
        for count in re.findall(r"mbarrier\.init[^;]*\],\s*(%?\w+)\s*;", function):
            sources = re.findall(rf"\t{count}, ([^;]*);", function)  # of each that sets it
            if count == "0" or set(sources) == {"0"}:
                return True
    return False
