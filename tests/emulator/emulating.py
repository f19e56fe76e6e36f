"""Short ways to emulate a kernel that is written in a test."""

import numpy as np

from warpbook import Kernel


def kernel(body, parameters="float* x, float* y", before="", options=()):
    """In the body, `t` is threadIdx.x."""
    head = f'{before}\nextern "C" __global__ void k({parameters}) {{ const int t = threadIdx.x;'
    return Kernel(f"{head}\n{body}\n}}", "k", options)


def marked(kernel):
    """The lines that end in `// here`."""
    lines = kernel.source.split("\n")
    return tuple(number for number, line in enumerate(lines, 1) if line.endswith("// here"))


def floats(count=256):
    return np.arange(1, count + 1, dtype="f4"), np.zeros(count, "f4")


# For `before`: the course's Barrier, and a bulk copy that the source wraps for itself.
BULK = """#include "mbarrier.cuh"
__device__ void fetch(void* to, const void* from, int bytes, Barrier& full) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
    "[%0], [%1], %2, [%3];"
    :: "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(&full)) : "memory");
}"""
