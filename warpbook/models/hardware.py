"""What a GPU has, by its driver's account and by its datasheet, and how many blocks fit on it."""

import re
from dataclasses import dataclass

from warpbook.models.card_numbers import of_card

WARP = 32
MAX_THREADS = 1024  # a block
MAX_REGISTERS = 255  # a thread
STATIC_SHARED = 48 * 1024  # bytes that a block may have without opting in to more
PASSING_FOR = " as "  # in the name of a GPU that rehearses another card


@dataclass(frozen=True)
class Datasheet:
    """Peak rates in FLOP/s and bytes/s. `fp16` is the tensor cores' rate without sparsity.

    It is for sums in fp32. On a card with no tensor cores, it is the same as `fp32`.
    """

    sms: int
    fp32: float
    fp16: float
    bandwidth: float
    is_estimate: bool = False  # worked out from the card's SMs and clocks, and not published

    @property
    def title(self) -> str:
        """What a caption calls it."""
        return "estimated datasheet" if self.is_estimate else "datasheet"


# Published by NVIDIA. The A100 is the 80 GB SXM part; the H100 and H200 are SXM parts.
CARDS = {
    "T4": Datasheet(40, 8.1e12, 65e12, 320e9),
    "A100": Datasheet(108, 19.5e12, 312e12, 2039e9),
    "RTX 4090": Datasheet(128, 82.6e12, 165e12, 1008e9),
    "H100": Datasheet(132, 67e12, 989e12, 3350e9),
    "H200": Datasheet(132, 67e12, 989e12, 4800e9),
}
DRIVER_NAMES = {
    "Tesla T4": "T4",
    "NVIDIA A100-SXM4-80GB": "A100",
    "NVIDIA GeForce RTX 4090": "RTX 4090",
    "NVIDIA H100 80GB HBM3": "H100",
    "NVIDIA H200": "H200",
}
# The fp16 FLOP that an SM's tensor cores do in a cycle, from each compute capability on: NVIDIA's
# published peaks, divided by the SMs and the boost clock. A GeForce does half when it sums in fp32.
_TENSOR_FLOP = {70: 1024, 80: 2048, 86: 1024, 90: 4096, 100: 8192, 120: 1024}
_NO_TENSOR_CORES = re.compile(r"\b(GTX|MX\d+|T(400|5[05]0|600|1[02]00|2000))\b")  # small Turings


@dataclass(frozen=True)
class Gpu:
    """A GPU as its driver describes it. Every recording carries one."""

    name: str
    capability: int  # 90 for sm_90
    sms: int
    clock_hz: int
    memory_bytes_per_s: int
    l2_bytes: int
    threads_per_sm: int
    blocks_per_sm: int
    registers_per_sm: int
    shared_per_sm: int
    shared_per_block: int
    shared_reserved: int  # bytes that the system takes for each block

    @property
    def arch(self) -> str:
        return f"sm_{self.capability}"

    @property
    def listed_as(self) -> str | None:
        """Its name in CARDS. A GPU that rehearses another still runs at its own speed."""
        return DRIVER_NAMES.get(self.name.partition(PASSING_FOR)[0])

    @property
    def has_tensor_cores(self) -> bool:
        return self.capability >= min(_TENSOR_FLOP) and not _NO_TENSOR_CORES.search(self.name)

    @property
    def datasheet(self) -> Datasheet:
        """Published peaks or, for an unlisted card, an estimate from its SMs and clocks."""
        sheet = CARDS[self.listed_as] if self.listed_as else self._estimate()
        peaks = (sheet.fp32, sheet.fp16, sheet.bandwidth)
        fp32, fp16, bandwidth = (of_card(peak, self.name) for peak in peaks)
        return Datasheet(sheet.sms, fp32, fp16, bandwidth, sheet.is_estimate)

    def _estimate(self) -> Datasheet:
        cycles = float(self.sms * self.clock_hz)
        fp32 = fp16 = 2 * (64 if self.capability in (60, 70, 72, 75, 80) else 128) * cycles
        if self.has_tensor_cores:
            family = max(first for first in _TENSOR_FLOP if first <= self.capability)
            fp16 = _TENSOR_FLOP[family] * cycles / (2 if "GeForce" in self.name else 1)
        return Datasheet(self.sms, fp32, fp16, float(self.memory_bytes_per_s), is_estimate=True)


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def blocks_per_sm(gpu: Gpu, threads: int, registers: int, shared: int) -> int:
    """Blocks that an SM holds at once, given a thread's registers and a block's shared bytes."""
    warps = ceil_div(threads, WARP)
    # Each of an SM's four schedulers has a quarter of the registers, and hands them out by the 256.
    warp_registers = 256 * ceil_div(max(registers, 1) * WARP, 256)
    by_registers = 4 * (gpu.registers_per_sm // 4 // warp_registers) // warps
    unit = 128 if gpu.capability >= 80 else 256
    by_shared = gpu.shared_per_sm // (unit * max(1, ceil_div(shared + gpu.shared_reserved, unit)))
    return min(gpu.blocks_per_sm, gpu.threads_per_sm // WARP // warps, by_registers, by_shared)
