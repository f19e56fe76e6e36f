"""Which of a notebook's variables a `%%cuda` cell sets. It replaces only like with like."""

import re
from collections.abc import Mapping, MutableMapping

from warpbook.compiler import text
from warpbook.cuda_cells.syntax import SUFFIX, Cell, is_reserved
from warpbook.errors import WarpbookError
from warpbook.kernel import Kernel

# Whatever may be meant as a function, since a slip can hide a kernel from `text.sections`.
# A name that starts a statement, or follows an operator, is being called.
_FUNCTION = re.compile(r"(?<=\bvoid\s)\s*(\w+)|(?<=[\w)])\s+(?<!return )(\w+)\s*\(")


def choose(cell: Cell, namespace: Mapping[str, object]) -> dict[str, str]:
    """Each kernel's name in C++, by its variable."""

    def is_taken(variable: str, kind: type) -> bool:
        if variable in namespace:
            return not isinstance(namespace[variable], kind)
        return is_reserved(variable)

    for variable, kind in _stated(cell).items():
        if is_taken(variable, kind):
            raise WarpbookError(
                f"%%cuda: `{variable}` already means something else in Python: choose another name"
            )
    if cell.source_variable in cell.unnamed:
        raise WarpbookError(
            f"%%cuda: `{cell.source_variable}` would be both the source and a kernel. A kernel "
            "gets its variable unasked, so leave the name out, or write `%%cuda SOURCE`"
        )
    chosen = dict(cell.named)
    for name in cell.unnamed:
        others = {cell.source_variable, *chosen, *cell.unnamed} - ({name} - chosen.keys())
        variable = name
        while variable in others or is_taken(variable, Kernel):
            variable += SUFFIX
        chosen[variable] = name
    return chosen


def forget(cell: Cell, namespace: MutableMapping[str, object]) -> None:
    """Delete what this cell is about to replace, so that a failure leaves no old code in use."""
    functions = {a or b for a, b in _FUNCTION.findall(text.without_comments(cell.source))}
    functions -= set(map(text.plain_name, cell.named.values()))
    stated = _stated(cell)
    for variable, value in list(namespace.items()):
        if variable in stated:
            is_old = isinstance(value, stated[variable])
        elif isinstance(value, Kernel):
            name = variable if variable in functions else value.name
            is_old = name in functions and bool(re.fullmatch(f"{name}({SUFFIX})*", variable))
        else:
            is_old = False
        if is_old:
            del namespace[variable]


def _stated(cell: Cell) -> dict[str, type]:
    """The variables on the cell's first line, and what each is to hold."""
    source: dict[str, type] = {cell.source_variable: str} if cell.source_variable else {}
    return source | dict.fromkeys(cell.named, Kernel)
