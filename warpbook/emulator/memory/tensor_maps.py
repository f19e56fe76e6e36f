"""A tensor map as the emulator keeps it in a parameter's 128 bytes, and the chunks of its boxes."""

from dataclasses import dataclass

import numpy as np

from warpbook.emulator.threads import Values
from warpbook.models.boxes import CHUNK, NAMED_ELEMENTS

BYTES = 128
_SIGNATURE = int.from_bytes(b"warpbook", "little")
_ELEMENTS = (*NAMED_ELEMENTS, "uint8", "uint16", "uint32", "uint64")
_AXES = 5


@dataclass(frozen=True)
class TensorMap:
    element: str
    item: int  # bytes
    axes: tuple[int, ...]  # the array's lengths, innermost first
    box: tuple[int, ...]
    swizzle: int
    address: int = 0

    def encode(self, address: int) -> Values:
        padding = [0] * (_AXES - len(self.axes))
        head = [_SIGNATURE, address, _ELEMENTS.index(self.element), self.item, self.swizzle]
        words = [*head, len(self.axes), *self.axes, *padding, *self.box, *padding]
        return np.array(words, np.int64).view(np.uint8)

    @classmethod
    def decode(cls, data: Values) -> "TensorMap | None":
        """None if `encode` did not make these bytes."""
        if len(data) != BYTES:
            return None
        signature, address, element, item, swizzle, rank, *rest = data.view(np.int64).tolist()
        if signature != _SIGNATURE:
            return None
        axes, box = tuple(rest[:rank]), tuple(rest[_AXES:][:rank])
        return cls(_ELEMENTS[element], item, axes, box, swizzle, address)

    def chunks(self, corner: list[int]) -> tuple[Values, Values]:
        """For each chunk of the box, in order: its address, and whether it is inside the array."""
        addresses, inside, stride = np.array([self.address]), np.ones(1, bool), self.item
        steps = (CHUNK // self.item, 1, 1, 1, 1)
        for start, side, length, step in zip(corner, self.box, self.axes, steps, strict=False):
            places = np.arange(start, start + side, step)[:, None]
            addresses = (places * stride + addresses).ravel()
            inside = ((places >= 0) & (places < length) & inside).ravel()
            stride *= length
        return addresses, inside
