"""Cards that students often have, as their drivers describe them. `--as-card` rehearses these."""

from dataclasses import dataclass

from warpbook.models.hardware import Gpu

KIB, MIB, GIB = 2**10, 2**20, 2**30

# By compute capability, from the CUDA Programming Guide: an SM's threads, its blocks and its KiB of
# shared memory, then the KiB that one block can have.
_LIMITS = {
    61: (2048, 32, 96, 48),
    75: (1024, 16, 64, 64),
    80: (2048, 32, 164, 163),
    86: (1536, 16, 100, 99),
    89: (1536, 24, 100, 99),
    90: (2048, 32, 228, 227),
    100: (2048, 32, 228, 227),
    120: (1536, 24, 100, 99),
}


@dataclass(frozen=True)
class Card:
    gpu: Gpu
    memory: int  # bytes that a program can count on


def _card(name: str, capability: int, sms: int, mhz: int, gb_s: int, l2: float, gib: float) -> Card:
    threads, blocks, per_sm, per_block = _LIMITS[capability]
    gpu = Gpu(
        name=name,
        capability=capability,
        sms=sms,
        clock_hz=mhz * 10**6,
        memory_bytes_per_s=gb_s * 10**9,
        l2_bytes=int(l2 * MIB),
        threads_per_sm=threads,
        blocks_per_sm=blocks,
        registers_per_sm=65536,
        shared_per_sm=per_sm * KIB,
        shared_per_block=per_block * KIB,
        shared_reserved=KIB * (capability >= 80),
    )
    return Card(gpu, int(gib * GIB))


EMULATED = _card("emulated H100", 90, 132, 1980, 3350, 50, 78).gpu
COMMON_CARDS = {
    "T4": _card("Tesla T4", 75, 40, 1590, 320, 4, 15),
    "GTX 1080": _card("NVIDIA GeForce GTX 1080", 61, 20, 1733, 320, 2, 7),
    # It has the memory of the laptop's part: 6 GB, less what the desktop and the driver take.
    "RTX 3060": _card("NVIDIA GeForce RTX 3060", 86, 28, 1777, 360, 2.25, 5),
    "RTX 4090": _card("NVIDIA GeForce RTX 4090", 89, 128, 2520, 1008, 72, 23),
    "A100": _card("NVIDIA A100-SXM4-40GB", 80, 108, 1410, 1555, 40, 39),
    "RTX 5090": _card("NVIDIA GeForce RTX 5090", 120, 170, 2407, 1792, 96, 30),
    "B200": _card("NVIDIA B200", 100, 148, 1965, 7672, 126, 177),
}
