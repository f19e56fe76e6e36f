"""Launches whose blocks work together, on a real GPU."""

import numpy as np
import pytest

from warpbook import Kernel, tools
from warpbook.errors import LaunchError
from warpbook.system import device

pytestmark = pytest.mark.gpu

REVERSE = """#include <cooperative_groups.h>
// @grid  n / 256
// @block 256
extern "C" __global__ void reverse(int n, int* x, int* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = i;
  cooperative_groups::this_grid().sync();
  y[i] = x[n - 1 - i];
  if (i == 0) printf("first %d\\n", y[0]);
}"""


def test_a_grid_wide_sync_is_launched_cooperatively_if_the_grid_fits():
    cp, kernel = device.cupy(), Kernel(REVERSE, "reverse")
    x, y = cp.zeros((2, 2**22), "int32")
    n = 256 * 2 * device.local_gpu().sms
    kernel.run(n, x, y)
    assert (y[:n].get() == np.arange(n)[::-1]).all()
    with pytest.raises(LaunchError, match="must run at once"):
        kernel.run(len(x), x, y)


def test_the_tools_launch_it_cooperatively_too():
    arrays = np.zeros((2, 1024), "int32")
    assert "first 1023" in str(tools.isolate(Kernel(REVERSE, "reverse"), (1024, *arrays)))


def test_a_grid_of_part_of_a_cluster_is_refused_by_name():
    if device.local_gpu().capability < 90:
        pytest.skip("clusters need sm_90")
    source = 'extern "C" __global__ void __cluster_dims__(2) mark(int* y) { y[blockIdx.x] = 1; }'
    kernel, y = Kernel(source, "mark"), device.cupy().zeros(4, "int32")
    kernel(4, 1, (y,))
    assert y.get().all()
    with pytest.raises(LaunchError, match="a multiple of 2"):
        kernel(3, 1, (y,))
