"""What a GPU has, by its driver's account and by its datasheet, and how many blocks fit on it."""

import math
from dataclasses import dataclass

WARP = 32
MAX_THREADS = 1024  # a block
MAX_REGISTERS = 255  # a thread
STATIC_SHARED = 48 * 1024  # bytes that a block may have without opting in to more


@dataclass(frozen=True)
class Datasheet:
    """Peak rates in FLOP/s and bytes/s. `fp16` is the tensor cores' rate without sparsity."""

    sms: int
    fp32: float
    fp16: float
    bandwidth: float


# Published by NVIDIA. The A100 is the 80 GB SXM part; the H100 and H200 are SXM parts.
CARDS = {
    "T4": Datasheet(40, 8.1e12, 65e12, 320e9),
    "A100": Datasheet(108, 19.5e12, 312e12, 2039e9),
    "RTX 4090": Datasheet(128, 82.6e12, 165e12, 1008e9),
    "H100": Datasheet(132, 67e12, 989e12, 3350e9),
    "H200": Datasheet(132, 67e12, 989e12, 4800e9),
}
_DRIVER_NAMES = {
    "Tesla T4": "T4",
    "NVIDIA A100-SXM4-80GB": "A100",
    "NVIDIA GeForce RTX 4090": "RTX 4090",
    "NVIDIA H100 80GB HBM3": "H100",
    "NVIDIA H200": "H200",
}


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
    def datasheet(self) -> Datasheet:
        """Published peaks. For an unlisted card: from its clocks, and NaN for the tensor cores."""
        if self.name in _DRIVER_NAMES:
            return CARDS[_DRIVER_NAMES[self.name]]
        lanes = 64 if self.capability in (60, 70, 72, 75, 80) else 128
        fp32 = 2.0 * lanes * self.sms * self.clock_hz
        return Datasheet(self.sms, fp32, math.nan, float(self.memory_bytes_per_s))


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
