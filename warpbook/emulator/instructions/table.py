"""Which handler decodes which instruction."""

from collections.abc import Callable

from warpbook.emulator.decoding import Action, Decoding, Handler, Unknown
from warpbook.emulator.floats import FORMATS

_HANDLERS: dict[tuple[str, bool | None], Handler] = {}


def handles(*roots: str, floating: bool | None = None) -> Callable[[Handler], Handler]:
    """Register a handler: for all types, or for only those that are, or are not, floating."""

    def register(handler: Handler) -> Handler:
        _HANDLERS.update({(root, floating): handler for root in roots})
        return handler

    return register


def decode(d: Decoding) -> Action:
    floating = bool(d.types) and d.types[-1].removesuffix("x2") in FORMATS
    handler = _HANDLERS.get((d.root, floating)) or _HANDLERS.get((d.root, None))
    if handler is None:
        raise Unknown
    try:
        action = handler(d)
    except (IndexError, KeyError, ValueError):  # other operands or types than the handler knows
        raise Unknown from None
    if d.modifiers:
        raise Unknown
    return action
