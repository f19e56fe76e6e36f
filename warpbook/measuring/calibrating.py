"""Times the estimator's microbenchmarks. They are recorded like any other measurement."""

import statistics
from typing import Any

from warpbook import paths
from warpbook.estimator import cards, microbenchmarks
from warpbook.estimator.microbenchmarks import Microbenchmark
from warpbook.kernel import Kernel
from warpbook.measuring.measure import on_gpu
from warpbook.measuring.origin import Request, obtain
from warpbook.measuring.timer import time_interleaved
from warpbook.models.cards import COMMON_CARDS
from warpbook.system import device

METHOD = 1


def request() -> Request:
    """Sizes follow the card. The key has them for one fixed card, so that all cards share it."""
    listed = microbenchmarks.listed(COMMON_CARDS["A100"].gpu)
    key = [[name, _kernel(each).key(), repr(each)] for name, each in listed.items()]
    return Request(cards.KIND, METHOD, key, "the estimator's microbenchmarks")


def obtain_times() -> Any:
    """A row for each microbenchmark, with its name and its seconds."""
    return obtain(request(), _run)[0]


def _kernel(each: Microbenchmark) -> Kernel:
    return Kernel.from_file(paths.root() / "kernels" / "calibration" / each.file, each.kernel)


def _run() -> list[list[Any]]:
    cp, rows = device.cupy(), []
    with on_gpu():
        arrays = [cp.zeros(microbenchmarks.WORDS, "uint32") for _ in range(2)]
        for name, each in microbenchmarks.listed(device.local_gpu()).items():
            kernel = _kernel(each).with_geometry(each.blocks, each.threads, each.shared)
            count = 2 if each.file == "memory.cu" else 1
            launch = kernel.plan(*each.numbers, *arrays[-count:])
            pointers = zip(arrays[-count:], launch.interface.parameters[-count:], strict=True)
            work = launch.bind([*each.numbers, *(a.view(p.dtype) for a, p in pointers)])
            work()
            (seconds,) = time_interleaved([work])
            rows.append([name, float(f"{statistics.median(seconds):.5g}")])
    return rows
