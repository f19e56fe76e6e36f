"""The small launches on which the emulator is held against hardware. Their inputs never change."""

import hashlib
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from warpbook import paths
from warpbook.compiler.interface import Parameter
from warpbook.kernel import Kernel, Launch
from warpbook.models import dtypes
from warpbook.models.hardware import WARP

ELEMENTS = 4096
_KERNEL = re.compile(
    r"(?:^// @[^\n]*\n)*"  # its own geometry, if the file states none
    r'^extern "C"\s+__global__ void\s+(?:__\w+__\([^()]*\)\s+)*(\w+)\((.*?)\) \{$.*?^\}$',
    re.M | re.S,
)
_OPTIONS = re.compile(r"^// Compile with (-.*)$", re.M)
# The array behind a tensor map, by its rank. Few boxes divide these, so there are edges to cross.
_MAPPED = {1: (1008,), 2: (21, 144), 3: (3, 10, 80), 4: (3, 4, 6, 48), 5: (2, 3, 3, 4, 48)}
_TILE_BYTES = 16384
_TYPES = {1: "char", 2: "short", 4: "int", 8: "int2", 16: "int4"}
_LANE = np.arange(WARP)
_NAMED = {
    **{f"stride {stride}": _LANE * stride for stride in (0, 1, 2, 3, 4, 8, 16, 32, 33)},
    **{f"offset {offset}": _LANE + offset for offset in (1, 7)},
    "reversed": WARP - 1 - _LANE,
    "pairs share": _LANE // 2,
    "eights share": _LANE // 8,
    "repeats every 8": _LANE % 8,
    "squares of 4": _LANE // 4 * 2 + _LANE % 2,
    "first 5 lanes": np.where(_LANE < 5, _LANE, -1),
}
# For each lane, the one whose address it copies. Wide loads are cheaper when lanes pair up.
_SHARING = {
    "scattered": _LANE,
    "paired by 1": _LANE & ~1,
    "paired by 2": _LANE & ~2,
    "paired by 4": _LANE & ~4,
    "paired two ways": np.where(_LANE < 16, _LANE & ~1, _LANE & ~2),
}


@dataclass(frozen=True)
class Probe:
    name: str
    kernel: Kernel
    given: tuple[Any, ...] | None = None  # or else an array for each parameter, by its type
    outputs: tuple[int, ...] = ()  # positions among the arguments

    def key(self) -> object:
        return [
            self.kernel.key(),
            [hashlib.sha256(np.array(a).tobytes()).hexdigest() for a in self.given or ()],
        ]

    def prepare(self) -> tuple[Launch, tuple[Any, ...]]:
        """The launch, and fresh NumPy arguments for it."""
        if self.given is not None:
            args = tuple(np.copy(a) if isinstance(a, np.ndarray) else a for a in self.given)
            return self.kernel.plan(*args), args
        (names,) = self.kernel._unit(self.kernel.source).kernels().values()
        launch = self.kernel.plan(*[None] * len(names))
        return launch, tuple(self._array(*each) for each in enumerate(launch.interface.parameters))

    def _array(self, position: int, parameter: Parameter) -> Any:
        shape = _MAPPED[parameter.box.rank] if parameter.box else (ELEMENTS,)
        if position in self.outputs:
            return np.zeros(shape, dtypes.named(parameter.dtype))
        return noise(f"{self.name} {position}", parameter.dtype, math.prod(shape)).reshape(shape)


def noise(seed: str, dtype: Any, count: int = ELEMENTS) -> Any:
    """Random bits, or floats in [-2, 2). A hash, since NumPy's generators may change."""
    words = np.frombuffer(hashlib.shake_128(seed.encode()).digest(8 * count), "<u8")
    if dtypes.named(dtype).kind in "iu":
        return words.astype(dtype)
    return ((words >> 11) * 2.0**-51 - 2).astype(dtype)


def folder() -> Path:
    return paths.root() / "kernels" / "conformance"


def programs() -> dict[str, list[Probe]]:
    """By file. Each kernel has a source to itself, which compiles sooner."""
    found: dict[str, list[Probe]] = {}
    for path in sorted(folder().glob("*.cu")):
        source = Kernel.from_file(path, "").source
        options = " ".join(_OPTIONS.findall(source)).split()
        for kernel in _KERNEL.finditer(source):

            def others_blanked(other: re.Match[str], name: str = kernel[1]) -> str:
                return other[0] if other[1] == name else "\n" * other[0].count("\n")

            alone = Kernel(_KERNEL.sub(others_blanked, source), kernel[1], options)
            outputs = _outputs(kernel[2])
            found.setdefault(path.stem, []).append(Probe(kernel[1], alone, None, outputs))
    return found


def _outputs(parameters: str) -> tuple[int, ...]:
    """The pointers that are not `const`, and the tensor maps whose names start with `out`."""
    listed = re.sub(r"<.*?>|\(.*?\)", "", parameters, flags=re.S).split(",")
    return tuple(
        i
        for i, each in enumerate(listed)
        if "const" not in each or each.split()[-1].startswith("out")
    )


def access_patterns() -> list[Probe]:
    probes = []
    for size, ctype in _TYPES.items():
        kernel = Kernel.from_file(folder() / "accesses.cu", f"touch<{ctype}>")
        elements, dtype = _TILE_BYTES // size, {1: "i1", 2: "i2"}.get(size, "i4")
        tables = {name: places[None] for name, places in _NAMED.items()}
        for name, leader in _SHARING.items():
            tables[name] = _scattered(f"{name} {size}", leader, elements)
        tables["some lanes out"] = _thinned(np.concatenate([tables[name] for name in _SHARING]))
        for name, table in tables.items():
            data = noise("data", dtype, _TILE_BYTES // np.dtype(dtype).itemsize)
            args = (
                len(table),
                table.astype("i4", order="C").clip(max=elements - 1),
                data,
                np.zeros_like(data),
            )
            probes.append(Probe(f"{size} bytes, {name}", kernel, args))
    return probes


def _scattered(seed: str, leader: Any, elements: int) -> Any:
    """Rows of random places, from crowded to sparse."""
    spans = np.array([2, 4, 8, 16, 32, 64, 256, elements] * 2)[:, None]
    return (noise(seed, "u4", len(spans) * WARP).reshape(-1, WARP) % spans)[:, leader]


def _thinned(table: Any) -> Any:
    """Every other row loses single lanes, and the rest lose whole quarters."""
    out = noise("thinning", "u1", table.size).reshape(table.shape) < 128
    out[::2] = out[::2, ::8].repeat(8, axis=1)
    return np.where(out, -1, table)
