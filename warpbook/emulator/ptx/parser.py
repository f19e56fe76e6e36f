"""Reads the PTX that NVRTC writes, inline assembly included."""

import math
import re
from collections import ChainMap
from dataclasses import replace
from itertools import count

from warpbook.emulator.ptx.syntax import (
    Address,
    Function,
    Instruction,
    Label,
    Module,
    Name,
    Operand,
    Register,
    Variable,
    Vector,
)
from warpbook.emulator.ptx.tokens import Tokens
from warpbook.errors import UnsupportedError

_TYPE = re.compile(r"\.(?:[subf]|bf)(\d+)(x2)?")
_SPACES = (".global", ".const", ".shared", ".local", ".param")
_LINKAGE = (".visible", ".extern", ".weak", ".common")
_CLOSING = {"{": "}", "(": ")"}

Scope = ChainMap[str, Operand]


def parse(ptx: str, filename: str = "") -> Module:
    """The module. Instructions get their lines in the source file whose name ends in `filename`."""
    files = re.findall(r'^\s*\.file\s+(\d+)\s+"([^"]*)"', ptx, re.M)
    own = next((int(number) for number, path in files if path.endswith(filename)), 1)
    parser = _Parser(ptx, own)
    try:
        return parser.module()
    except (ValueError, IndexError, KeyError):
        near = " ".join(parser.tokens[max(0, parser.at - 6) : parser.at + 3])
        where = f" (line {parser.lines[0]})" if parser.lines else ""
        raise UnsupportedError(f"the emulator cannot read the PTX near `{near}`{where}") from None


class _Parser(Tokens):
    def __init__(self, ptx: str, own_file: int) -> None:
        super().__init__(ptx)
        self.scope: Scope = ChainMap()
        self.own_file = own_file
        self.lines: tuple[int, ...] = ()
        self.in_header = self.located = False
        self.inlined_from = ""
        self.has_debug_info = ".debug_info" in ptx
        self.is_unoptimised = bool(re.search(r"^\.target .*\bdebug\b", ptx, re.M))
        self.places: dict[tuple[int, ...], tuple[int, ...]] = {}  # each .loc so far, as its lines

    def module(self) -> Module:
        module = Module(self.own_file, self.is_unoptimised)
        while self.at < len(self.tokens):
            word = self.peek()
            if word in _SPACES:
                module.variables += self.variables()
                self.expect(";")
            elif word in (".entry", ".func"):
                function = self.function()
                if function.body:
                    module.functions[function.name] = function
            elif word in (".section", ".pragma"):
                self.skip_past("}" if word == ".section" else ";")
            elif word in _LINKAGE or word.startswith((".version", ".target", ".address", ".file")):
                self.take()
            else:
                raise ValueError(word)
        return module

    def attributes(self) -> tuple[int, int]:
        """The bits and the alignment that a declaration's dotted words give."""
        bits = align = 0
        while self.peek().startswith("."):
            word = self.take()
            if word == ".align":
                align = max(align, int(self.take()))
            elif word == ".attribute":  # as in __managed__
                self.skip_past(")")
            elif word == ".pred":
                bits = 1
            elif found := _TYPE.fullmatch(word):
                bits = int(found[1]) * (2 if found[2] else 1)
            elif word not in (".ptr", *_SPACES):
                raise ValueError(word)
        return bits, align

    def variables(self, several: bool = True) -> list[Variable]:
        space = self.take()[1:]
        bits, align = self.attributes()
        found: list[Variable] = []
        while not found or (several and self.accept(",")):
            variable = Variable(self.take(), space, align or bits // 8, bits // 8, bits // 8)
            self.scope[variable.name] = variable
            while self.accept("["):
                variable.size *= 0 if self.peek() == "]" else int(self.take())
                self.expect("]")
            if self.accept("="):
                value = self.operand()
                variable.initial = value.parts if isinstance(value, Vector) else (value,)
            found.append(variable)
        return found

    def parameters(self) -> list[Variable]:
        found: list[Variable] = []
        if self.accept("("):
            while not self.accept(")"):
                found += self.variables(several=False)
                self.accept(",")
        return found

    def function(self) -> Function:
        self.take()
        self.scope = self.scope.new_child()
        results = self.parameters()
        function = Function(self.take(), results, self.parameters())
        while self.peek() not in ("{", ";"):
            word = self.take()
            if word in (".maxntid", ".reqnctapercluster"):
                sizes = [int(self.take())]
                while self.accept(","):
                    sizes.append(int(self.take()))
                if word == ".maxntid":
                    function.most_threads = math.prod(sizes)
                else:
                    function.cluster = tuple(sizes)
        if not self.accept(";"):
            self.lines = ()
            self.numbers = count(1)
            self.jumps: list[tuple[Instruction, Scope]] = []
            self.tables: list[tuple[Label, list[str], Scope]] = []
            self.braces(function)
            function.body.append(Instruction("ret", (), None, self.lines))
            self.resolve_labels()
        self.scope = self.scope.parents
        return function

    def braces(self, function: Function) -> None:
        self.expect("{")
        self.scope = self.scope.new_child()
        while not self.accept("}"):
            word = self.peek()
            if word == "{":
                self.braces(function)
            elif word == ".reg":
                self.registers()
            elif word in _SPACES:
                function.variables += self.variables()
                self.expect(";")
            elif word.startswith(".loc"):
                self.locate(self.take())
            elif word in (".pragma", ";"):
                self.skip_past(";")
            elif self.peek(1) == ":":
                function.labels[word] = len(function.body)
                self.label(len(function.body))
            else:
                self.instruction(function.body)
        if self.has_debug_info:  # the outermost braces close last, so their names win
            own = self.scope.maps[0].items()
            function.registers.update((n, each) for n, each in own if isinstance(each, Register))
        self.scope = self.scope.parents

    def registers(self) -> None:
        self.take()
        bits, _ = self.attributes()
        while not self.accept(";"):
            names = [self.take()]
            if self.accept("<"):
                names = [f"{names[0]}{i}" for i in range(int(self.take()))]
                self.expect(">")
            self.scope.maps[0].update((name, Register(next(self.numbers), bits)) for name in names)
            self.accept(",")

    def locate(self, directive: str) -> None:
        """Follow `.loc`, through any `inlined_at`, to lines of the user's own file."""

        def own(place: tuple[int, ...]) -> tuple[int, ...]:
            return (place[1],) if place[0] == self.own_file else ()

        here, *outer = (
            tuple(map(int, found)) for found in re.findall(r"\s(\d+) +(\d+) +(\d+)", directive)
        )
        if here[1]:  # line 0 marks code that the compiler moved or merged
            callers = self.places.get(outer[0], own(outer[0])) if outer else ()
            self.places[here] = own(here) + callers
            self.lines = self.places[here] or self.lines
            self.in_header, self.located = not own(here), True
            self.inlined_from = directive.partition("function_name")[2].partition(",")[0]

    def label(self, place: int) -> None:
        name, label = self.take(), Label([place])
        self.expect(":")
        self.scope[name] = label
        if self.accept(".branchtargets"):
            start = self.at
            self.skip_past(";")
            self.tables.append((label, self.tokens[start : self.at : 2], self.scope))
        elif self.peek() in (".callprototype", ".calltargets"):
            self.skip_past(";")

    def resolve_labels(self) -> None:
        """Only now, since a branch may name a label further on."""

        def find(name: str, scope: Scope) -> Label:
            label = scope[name]
            if not isinstance(label, Label):
                raise ValueError(name)
            return label

        for table, names, scope in self.tables:
            table.targets = [find(name, scope).targets[0] for name in names]
        for jump, scope in self.jumps:
            if isinstance(target := jump.operands[-1], Name):
                jump.operands = (*jump.operands[:-1], find(target.text, scope))

    def instruction(self, body: list[Instruction]) -> None:
        line, guard = self.line(), self.predicate() if self.accept("@") else None
        opcode = self.take()
        while self.peek().startswith(".") or self.peek() == ":":  # as in `ld.global .f32`
            opcode += self.take()
        opcode = "trap" if opcode == "brkpt" else opcode  # as it is with no debugger
        made = Instruction(opcode, (), None, self.lines, self.in_header, line, self.located)
        made.inlined_from = self.inlined_from
        self.located = False
        jumps = made.root in ("bra", "brx")
        operands: list[Operand] = []
        while not self.accept(";"):
            if jumps and self.peek(1) == ";":
                operands.append(Name(self.take()))  # an inner scope may yet define it again
            else:
                operands.append(self.operand())
            if self.accept("|"):
                operands[-1] = Vector((operands[-1], self.operand()))
            self.accept(",")
        made.operands = tuple(operands)
        if made.root == "bra":
            made.guard = guard
        elif guard:  # a branch around it, so that nothing else has to know about guards
            unless = replace(guard, negated=not guard.negated)
            body.append(Instruction("bra", (Label([len(body) + 2]),), unless, self.lines))
        if jumps:
            self.jumps.append((made, self.scope))
        body.append(made)

    def predicate(self) -> Register:
        negated = self.accept("!")
        register = self.scope[self.take()]
        if not isinstance(register, Register):
            raise ValueError(register)
        return replace(register, negated=negated)

    def operand(self) -> Operand:
        if self.peek() == "!":
            return self.predicate()
        if self.at_number():
            return self.number()
        word = self.take()
        if word in _CLOSING:
            parts = []
            while not self.accept(_CLOSING[word]):
                parts.append(self.operand())
                self.accept(",")
            return Vector(tuple(parts))
        if word == "[":
            inner = self.operand()
            address = inner if isinstance(inner, Address) else Address(inner, 0)
            if self.accept(",") and isinstance(corner := self.operand(), Vector):
                address = replace(address, coordinates=corner.parts)
            self.skip_past("]")
            return address
        if word == "generic":  # all address spaces are one here
            self.expect("(")
            base = self.operand()
            self.expect(")")
        elif re.match(r"[\w%$]", word):
            base = self.scope.get(word, Name(word))
        else:
            raise ValueError(word)
        return Address(base, self.integer()) if self.peek() in ("+", "-") else base
