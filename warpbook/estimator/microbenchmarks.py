"""The launches whose times are the estimator's constants. Their kernels are in kernels/calibration.

Each does one thing so many times that nothing else counts. Its time, divided by its `units`, is
what that thing costs.
"""

from dataclasses import dataclass

from warpbook.models.hardware import WARP, Gpu

WORDS = 2**28 + 2**23  # in each of the two arrays that they are given
L2_SHARES = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.2)  # the sizes at which hits in L2 turn to misses
_TRIPS = 16384
_GIB = 2**30


@dataclass(frozen=True)
class Microbenchmark:
    file: str
    kernel: str
    blocks: int
    threads: int
    numbers: tuple[float, ...]  # its arguments, before the arrays
    units: float  # that one SM does
    shared: int = 0


def listed(gpu: Gpu) -> dict[str, Microbenchmark]:
    return _launching(gpu) | _instructions(gpu) | _latencies(gpu) | _memory(gpu) | _atomics(gpu)


def _instruction(kernel: str, blocks: int, threads: int, units: float) -> Microbenchmark:
    return Microbenchmark("instructions.cu", kernel, blocks, threads, (_TRIPS, 0.1), units)


def _launching(gpu: Gpu) -> dict[str, Microbenchmark]:
    many = 2**16
    each = many / gpu.sms
    found = {
        "launch": _instruction("store", 1, WARP, 1),
        "block": _instruction("nothing", 4 * many, WARP, 4 * each),
    }
    for warps in (1, 32):  # with all the shared memory, a block must end before the next starts
        found[f"turnover of {warps}"] = Microbenchmark(
            "instructions.cu", "nothing", many, warps * WARP, (0, 0.0), each, gpu.shared_per_block
        )
    return found


def _instructions(gpu: Gpu) -> dict[str, Microbenchmark]:
    """A unit is one warp's instruction."""
    kinds = ("Fp32", "Fp16", "Fp64", "Integer", "Conversion", "Special", "Tensor", "Shuffle")
    kernels = {kind.lower(): f"repeat<{kind}, 4>" for kind in kinds}
    kernels["wavefront"] = "load_shared<4>"
    found = {name: _instruction(each, gpu.sms, 1024, 32 * _TRIPS) for name, each in kernels.items()}
    return found | {"barrier": _instruction("repeat<Barrier, 1>", 4 * gpu.sms, 256, 32 * _TRIPS)}


def _latencies(gpu: Gpu) -> dict[str, Microbenchmark]:
    """A unit is one wait."""

    def chase(past_l1: str, words: int) -> Microbenchmark:
        return Microbenchmark(
            "memory.cu", f"chase<{past_l1}>", gpu.sms, 128, (2048, words - 1), 2048
        )

    return {
        "integer latency": _instruction("repeat<Integer, 1>", 1, WARP, _TRIPS),
        "special latency": _instruction("repeat<Special, 1>", 1, WARP, _TRIPS),
        "shared latency": _instruction("load_shared<1>", 1, WARP, _TRIPS),
        "spin": _instruction("spin", 1, WARP, _TRIPS),
        "barrier of 1": _instruction("repeat<Barrier, 1>", 1, WARP, _TRIPS),
        "barrier of 32": _instruction("repeat<Barrier, 1>", 1, 32 * WARP, _TRIPS),
        "L1 chase": chase("false", 2**7),
        "L2 chase": chase("true", 2**20),
        "HBM chase": chase("true", 2**28),
    }


def _memory(gpu: Gpu) -> dict[str, Microbenchmark]:
    """A unit is one sector, or one line where the lanes are lines apart."""
    ways = {"read": "true, false", "write": "false, true", "copy": "true, true"}

    def whole(way: str, size: float, blocks: int = 2**15, threads: int = 256) -> Microbenchmark:
        moved = threads * 128 * (1 + (way == "copy"))  # bytes a block
        numbers, sectors = (int(size // moved), 1), max(1, blocks / gpu.sms) * moved / 32
        kernel = f"sweep<float4, {ways[way]}>"
        return Microbenchmark("memory.cu", kernel, blocks, threads, numbers, sectors)

    def strided(stride: int, size: int) -> Microbenchmark:
        wrap = size // (8192 * stride)
        blocks, kernel = wrap if size == _GIB else 8192, f"sweep<float, {ways['read']}>"
        lines = blocks * 2048 / gpu.sms
        return Microbenchmark("memory.cu", kernel, blocks, 256, (wrap, stride), lines)

    small = gpu.l2_bytes // 8
    return {
        "L2 read": whole("read", small),
        "L2 write": whole("write", small),
        "L2 request": strided(32, small),
        "HBM read": whole("read", _GIB),
        "HBM copy": whole("copy", 2 * _GIB),
        "HBM line": strided(32, _GIB),
        "HBM lone line": strided(64, _GIB),
        **{f"copy of {share} L2": whole("copy", share * gpu.l2_bytes) for share in L2_SHARES},
    }


def _atomics(gpu: Gpu) -> dict[str, Microbenchmark]:
    """A unit is one warp's atomic on one sector, or one lane's in shared memory."""

    def add(kernel: str, trips: int, *pattern: int, each: int = 1) -> Microbenchmark:
        numbers, units = (trips, *pattern), trips * 32 * each
        return Microbenchmark("atomics.cu", kernel, 4 * gpu.sms, 256, numbers, units)

    return {
        "atomic on one float": add("add_global<float>", 16, 1, 1, 0, 0),
        "atomic on one int": add("add_global<int>", 16, 1, 1, 0, 0),
        "atomic request": add("add_global<int>", 128, 32, 2048, 1024, 32, each=32),
        "atomic sector": add("add_global<int>", 512, 32, 4096, 32, 1, each=4),
        "shared try": add("add_shared<float>", 1024, 4, 64, 32, 0, each=4),
        "shared try among 8": add("add_shared<float>", 1024, 1, 1, 0, 0),
        "shared try latency": Microbenchmark(
            "atomics.cu", "add_shared<float>", 1, WARP, (4096, 32, 1, 0, 1), 4096
        ),
    }
