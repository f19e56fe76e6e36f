"""`Kernel`: checks arguments, then launches through CuPy's RawKernel or in the emulator."""

from warpbook.kernel.kernel import Kernel
from warpbook.kernel.launch import Launch

__all__ = ["Kernel", "Launch"]
