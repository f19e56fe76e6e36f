"""The process that Nsight Compute watches: it makes each launch of a job once."""

import pickle
import sys
from pathlib import Path

from warpbook import device
from warpbook.measuring.case import allocate


def main(job: Path) -> None:
    index, launches, arguments = pickle.loads(job.read_bytes())
    cp = device.cupy()
    cp.cuda.Device(index).use()
    args = tuple(allocate(arguments, cp).values())
    works = [launch.bind(args) for launch in launches]
    cp.cuda.Device().synchronize()
    cp.cuda.profiler.start()
    for work in works:
        work()
    cp.cuda.Device().synchronize()
    cp.cuda.profiler.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
