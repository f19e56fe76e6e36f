"""The parts of a PTX module, as the parser leaves them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Register:
    number: int  # unique in its function
    bits: int  # 1 for a predicate
    negated: bool = False


CARRY = Register(0, 32)  # the flag that add.cc leaves for addc


@dataclass(frozen=True)
class Literal:
    value: int | float
    float_bits: int = 0  # 32 or 64 when the value is a float's bits, as in 0f3F800000


@dataclass(eq=False)
class Variable:
    name: str
    space: str  # global, const, shared, local or param
    align: int
    item: int  # bytes an element
    size: int  # bytes in all; 0 for dynamic shared memory
    initial: "tuple[Operand, ...]" = ()


@dataclass(eq=False)
class Label:
    targets: list[int]  # places in the function's body; a jump table has several


@dataclass(frozen=True)
class Name:
    """A function, a special register such as %tid.x, or the sink `_`."""

    text: str


@dataclass(frozen=True)
class Address:
    base: "Operand"
    offset: int
    coordinates: "tuple[Operand, ...]" = ()  # of a box, where the base is a tensor map


@dataclass(frozen=True)
class Vector:
    """Operands in braces or brackets, or joined by a bar."""

    parts: "tuple[Operand, ...]"


Operand = Register | Literal | Variable | Label | Name | Address | Vector


@dataclass(eq=False)
class Instruction:
    opcode: str  # with its modifiers, as in ld.global.f32
    operands: tuple[Operand, ...]
    guard: Register | None = None  # only a branch has one
    lines: tuple[int, ...] = ()  # in the user's source: its own, then each inlined call's
    in_header: bool = False  # whether its own line is in another file
    ptx_line: int = 0  # by which the machine code names it
    opens_statement: bool = False  # it is the first after a `.loc`
    inlined_from: str = ""  # a label for the function that its own line is in

    @property
    def root(self) -> str:
        return self.opcode.partition(".")[0]

    @property
    def line(self) -> int:
        return self.lines[0] if self.lines else 0


@dataclass(eq=False)
class Function:
    name: str
    results: list[Variable]
    parameters: list[Variable]
    variables: list[Variable] = field(default_factory=list)
    body: list[Instruction] = field(default_factory=list)
    most_threads: int | None = None  # from __launch_bounds__
    cluster: tuple[int, ...] = ()  # from __cluster_dims__
    # By name, for debug information to refer to. A label is a place in the body.
    registers: dict[str, Register] = field(default_factory=dict)
    labels: dict[str, int] = field(default_factory=dict)


@dataclass
class Module:
    own_file: int = 1  # the number that `.loc` gives the user's source
    is_unoptimised: bool = False
    variables: list[Variable] = field(default_factory=list)
    functions: dict[str, Function] = field(default_factory=dict)


def leaves(operand: Operand) -> list[Operand]:
    """The registers, names and variables within an operand."""
    match operand:
        case Vector(parts):
            return [leaf for part in parts for leaf in leaves(part)]
        case Address(base, _, coordinates):
            return [leaf for part in (base, *coordinates) for leaf in leaves(part)]
    return [operand]
