"""Small kernels, launched on large arrays that nothing touches."""

import numpy as np

from warpbook import Kernel

N = 2**24


def kernel(body, parameters="int n, const float* x, float* y", before=""):
    """The body starts on line 2, if there is nothing before it."""
    index = "int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;"
    return Kernel(f"{before}__global__ void f({parameters}) {{ {index}\n{body}\n}}", "f")


def arrays(n=N):
    return n, np.zeros(n, "f4"), np.zeros(n, "f4")


def guess(body, grid=N // 256, block=256, args=None, gpu="H200", **more):
    return kernel(body, **more).estimate(grid, block, args or arrays(), gpu=gpu)
