"""Finds the CUDA in a folder, wherever it stands, and tells without compiling what it may fit."""

import ast
import functools
import json
import re
from dataclasses import dataclass

from bs4 import BeautifulSoup

from warpbook import Kernel
from warpbook.compiler import interface, text
from warpbook.cuda_cells import syntax
from warpbook.measuring.case import Array

LAUNCH_LINE = re.compile(r"^[ \t]*//[ \t]*@(?:launch|scratch)\b.*", re.M)
_FENCED = re.compile(r"^[ >]*(`{3,})[^\n]*\n(.*?)^[ >]*\1", re.M | re.S)
_LINE_NUMBER = re.compile(r"^[> ]*\d+ +\| ?", re.M)
_OPENS = r"//|#(?:include|define)|(?:constexpr|template|extern|using|__device__|__global__)\b"
_CODE = re.compile(rf"^[ \t]*(?:{_OPENS}).*\}}", re.M | re.S)
_NO_TYPE = {"const", "volatile", "__restrict__", "__grid_constant__", "*"}
_DTYPES = interface.SCALARS | {"half": "float16", "unsigned int": "uint32"}


@dataclass(frozen=True)
class Listing:
    place: str
    source: str
    options: tuple[str, ...] = ()
    instances: tuple[str, ...] = ()  # the names that its cell gives, with template arguments

    def launching(self, case):
        """The source, with the case's names in its `@launch` lines. None if they cannot fit."""
        lines = "\n".join(LAUNCH_LINE.findall(self.source))
        types = {text.plain_name(kernel.name): listed for kernel, listed in self.kernels}
        kinds = {}
        for name, passed in re.findall(r"@launch:? +(\w+).*?\((.*)\)", lines):
            arguments = re.split(r",(?![^()]*\))", passed)
            for argument, words in zip(arguments, types.get(name, ()), strict=False):
                kind = "number" if "*" not in (words or "*") else "input"
                kind = "output" if kind == "input" and (words or [""])[0] != "const" else kind
                for word in re.findall(r"\b[A-Za-z_]\w*\b(?!\()", argument):
                    kinds[word] = "output" if kinds.get(word) == "output" else kind
        code = text.without_comments(self.source)
        own = re.findall(r"(\w+) ?\[", lines) + re.findall(r"#define (\w+)", code)
        own += re.findall(r"(\w+) =", " ".join(re.findall(r"(?m)^const.*", code)))
        names = {}
        for kind in ("number", "input", "output"):
            free = [name for name, each in kinds.items() if each == kind and name not in own]
            wanted = [name for name, each in case.arguments.items() if _kind(each) == kind]
            if len(free) > len(wanted) or (kind != "number" and len(free) < len(wanted)):
                return None
            spare = (name for name in wanted if name not in free)
            names |= {name: next(spare) for name in free if name not in wanted}
        names |= {name: f"own_{name}" for name in re.findall(r"(\w+) ?\[", lines)}

        def renamed(line):
            return re.sub(r"\b\w+\b(?!\()", lambda word: names.get(word[0], word[0]), line[0])

        return LAUNCH_LINE.sub(renamed, self.source)

    @functools.cached_property
    def kernels(self):
        """Each kernel on its own, with the words of each of its parameters."""
        code = " ".join(text.tokens(self.source))
        alone = LAUNCH_LINE.sub("", self.source)
        found = []
        for name in text.sections(self.source):
            head = re.search(rf"(template <[^{{;]*)?__global__ [^{{;]*?\b{name} \((.*?)\) {{", code)
            listed = re.sub(r"<.*?>", "", head[2]).split(",") if head else []
            types = [each.split() for each in listed]
            if len(types) != (count := len(text.kernels(self.source)[name])):
                types = [None] * count  # a macro hides them
            elif not all(_is_used(words, code[head.start() :]) for words in types):
                continue  # a starter with an empty body
            given = [each for each in self.instances if text.plain_name(each) == name]
            for full in given or [f"{name}<float>" if head and head[1] else name]:
                found.append((Kernel(alone, full, self.options), types))
        return found


def listings(folder):
    """Each source once, however many times it is printed."""
    found = {}
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        if b"__global__" in path.read_bytes():
            for each in _in_file(path, path.relative_to(folder).as_posix()):
                stated = re.findall(r"//\s*(@.*)", each.source)
                found.setdefault((*text.tokens(each.source), *stated, *each.instances), each)
    return list(found.values())


def may_fit(types, case):
    """A type that is not known here fits any other."""

    def fits(words, value):
        dtype = _DTYPES.get(" ".join(word for word in words[:-1] if word not in _NO_TYPE))
        if not isinstance(value, Array):
            is_whole = "int" in type(value).__name__
            return "*" not in words and (dtype is None or ("int" in dtype) == is_whole)
        if "TensorMap" in words or "TensorMapOf" in words:
            return value.dtype == "bfloat16" or "TensorMapOf" in words
        is_read_only = value.output and words[0] == "const"
        return "*" in words and dtype in (None, value.dtype) and not is_read_only

    values = case.arguments.values()
    return len(types) == len(values) and all(
        words is None or fits(words, value) for words, value in zip(types, values, strict=True)
    )


def _kind(value):
    return ("output" if value.output else "input") if isinstance(value, Array) else "number"


def _is_used(words, code):
    """False for an array that it may write, but never names again."""
    return "*" not in words or words[0] == "const" or code.split().count(words[-1]) > 1


def _in_file(path, place):
    content = text.read(path)
    if path.suffix in (".cu", ".cuh"):
        yield Listing(place, content, (f"-I{path.parent}",))
    elif path.suffix == ".ipynb":
        for number, cell in enumerate(json.loads(content)["cells"]):
            yield from _in_json(cell, f"{place}, cell {number}")
    elif path.suffix == ".json":
        yield from _in_json(json.loads(content), place)
    else:
        yield from _in_text(content, place)


def _in_json(node, place):
    if isinstance(node, dict):
        for key, value in node.items():
            if key == "text/html" and "__global__" in (html := "".join(value)):
                value = BeautifulSoup(html, "html.parser").get_text()
            yield from _in_json(value, place)
    elif isinstance(node, list) and all(isinstance(line, str) for line in node):
        yield from _in_text("\n".join(line.removesuffix("\n") for line in node), place)
    elif isinstance(node, list):
        for each in node:
            yield from _in_json(each, place)
    elif isinstance(node, str):
        yield from _in_text(node, place)


def _in_text(content, place):
    if "__global__" not in content:
        return
    if cell := syntax.read(content):
        yield Listing(place, cell.source, tuple(cell.options), tuple(cell.named.values()))
    elif parts := _python_strings(content) or [block for _, block in _FENCED.findall(content)]:
        for part in parts:
            yield from _in_text(part, place)
    elif code := _CODE.search(_LINE_NUMBER.sub("", content)):
        yield Listing(place, code[0])


def _python_strings(content):
    try:
        tree = ast.parse(re.sub(r"(?m)^[%!].*", "", content))
    except SyntaxError:
        return []
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [each for each in constants if isinstance(each, str)]
