"""`doctor`: tries each feature for real, and says how to get the ones that are missing."""

import platform
import sys
from collections import Counter
from collections.abc import Callable

import numpy as np

from warpbook import paths, recordings
from warpbook.compiler import toolkit
from warpbook.errors import UnavailableError, WarpbookError
from warpbook.kernel import Kernel
from warpbook.measuring import disassemble, measure, profile, programs, timeline
from warpbook.measuring.case import allocate
from warpbook.measuring.measure import require_right
from warpbook.measuring.origin import Origin
from warpbook.measuring.timings import Timing, Timings
from warpbook.ops import CuBLAS, DecoderBlock, Elementwise, Gemm, decoder_pipeline
from warpbook.system import device, installation, settings

_COPY = """
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void copy(int n, const float* x, float* y) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) y[i] = x[i];
}
"""
_SPIN = """
// @grid  1
// @block 1
extern "C" __global__ void spin() {
  for (const long long start = clock64(); clock64() - start < 10'000'000'000;) {}
}
"""


def ready() -> None:
    reason = device.why_no_gpu()
    mode = f"recorded ({reason})" if reason else f"live on {device.local_gpu().name}"
    print(f"Warpbook is ready. Times will be {mode}. Next: {installation.command('lab')}")


def doctor() -> None:
    kernel = Kernel(_COPY, "copy")
    case = Elementwise("x", 1024)

    def compiling() -> str:
        return "NVRTC {}.{}, for {}".format(*toolkit.nvrtc_version(), kernel.compile().arch)

    def sass() -> str:
        return f"nvdisasm read {len(disassemble(kernel))} instructions"

    def emulating() -> str:
        args = tuple(allocate(case.arguments, np).values())
        sectors = kernel.plan(*args).emulate(args).global_load_sectors
        return f"it ran a copy of {case.n:,} floats, and counted {sectors} sectors"

    def launching() -> str:
        _timed(measure({"copy": kernel}, case))
        gpu, versions = device.local_gpu(), device.software()
        return f"{gpu.name}, driver {versions['driver']}, CuPy {versions['cupy']}"

    def cublas() -> str:
        return f"{_timed(measure({'cuBLAS': CuBLAS()}, Gemm(1024))).tflops:.1f} TFLOP/s at 1024"

    def counters() -> str:
        _live(profile({"copy": kernel}, case, {"count": "smsp__inst_executed.sum"}).origin)
        return "Nsight Compute can read them"

    def sanitizing() -> str:
        from warpbook.tools import sanitize  # late, since it loads Matplotlib

        transcript = sanitize(kernel, case)
        _live(transcript.origin)
        return f"memcheck found {transcript.errors} errors in a copy"

    def dumping() -> str:
        from warpbook.tools import backtrace

        transcript = backtrace(Kernel(_SPIN, "spin"), (), after=0.2)
        _live(transcript.origin)
        if not transcript.lines:
            raise UnavailableError("cuda-gdb named no line of a kernel that spins")
        return f"cuda-gdb found a spinning kernel at line {transcript.lines[0]}"

    def tracing() -> str:
        device.cupy()  # with no GPU, say so before compiling six kernels
        run = timeline(decoder_pipeline(), DecoderBlock(1))
        _live(run.origin)
        return f"CUPTI timed {len(run.bars)} launches"

    print(f"Python {platform.python_version()} on {sys.platform}, {platform.machine()}")
    with settings.changed({settings.REPLAY: 0, settings.REQUIRE_GPU: 0, settings.STRICT: 0}):
        _try("compile errors, registers", compiling, "stored")
        _try("SASS", sass, "stored")
        _try("emulator and judge", emulating, "stored")
        _try("times", launching, "recorded")
        _try("cuBLAS", cublas, "recorded")
        _try("timelines", tracing, "recorded")
        _try("profiler counters", counters, "recorded")
        _try("compute-sanitizer", sanitizing, "recorded")
        _try("core dumps", dumping, "recorded")
    for tool in programs.PACKAGES:
        if not toolkit.find_program(tool):
            print(programs.how_to_install(tool))
    if not device.has_gpu():
        print("For live times, use a Linux host with an NVIDIA GPU and driver 525 or later.")
    if settings.current().replay:
        print(f"{settings.REPLAY} is set, so notebooks will use recordings whatever is live.")
    if paths.find_root() is None:
        print("Recordings: none, since this folder is not inside a copy of the course")
        return
    files = [*recordings.own_folder().glob("*/*.json"), *recordings.in_course()]
    cards = Counter(recordings.load(path).gpu.name for path in files)
    print("Recordings:", ", ".join(f"{n} from {card}" for card, n in cards.items()) or "none")


def _live(origin: Origin) -> None:
    if origin.gpu is None or origin.date:
        raise UnavailableError(origin.why_not_live or device.why_no_gpu())


def _timed(timings: Timings) -> Timing:
    _live(timings.origin)
    (timing,) = timings
    require_right(timing.label, timing.case, timing.problem)
    return timing


def _try(feature: str, attempt: Callable[[], str], otherwise: str) -> None:
    try:
        state, detail = "live", attempt()
    except (WarpbookError, RuntimeError, ImportError, OSError) as error:
        state, detail = otherwise, str(error)
    print(f"  {feature:<26} {state:<9} {detail}", flush=True)
