"""The process that Nsight Compute watches: it makes each launch of a job once."""

import pickle
import sys
from pathlib import Path

import numpy as np

from warpbook import device
from warpbook.measuring.case import allocate


def main(job: Path) -> None:
    index, launches, arguments = pickle.loads(job.read_bytes())
    cp = device.cupy()
    cp.cuda.Device(index).use()
    if isinstance(arguments, list):
        each = [
            [cp.asarray(a) if isinstance(a, np.ndarray) else a for a in own] for own in arguments
        ]
    else:
        each = [list(allocate(arguments, cp).values())] * len(launches)
    works = [launch.bind(args) for launch, args in zip(launches, each, strict=True)]
    cp.cuda.Device().synchronize()
    cp.cuda.profiler.start()
    for work in works:
        work()
    cp.cuda.Device().synchronize()
    cp.cuda.profiler.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
