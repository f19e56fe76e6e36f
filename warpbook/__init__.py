"""The Python that Warpbook's notebooks import."""

from typing import TYPE_CHECKING, Any

from warpbook import device
from warpbook.errors import WarpbookError
from warpbook.kernel import Kernel
from warpbook.measuring.measure import measure

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from warpbook.exercises import check

    xp: Any

__all__ = ["Kernel", "WarpbookError", "check", "measure", "xp"]


def __getattr__(name: str) -> Any:
    if name == "xp":  # looked up late, so that importing Warpbook does not wake the GPU
        return device.array_module()
    if name == "check":  # likewise, so that it does not load Matplotlib
        from warpbook.exercises import check

        return check
    raise AttributeError(f"module 'warpbook' has no attribute {name!r}")


def load_ipython_extension(shell: "InteractiveShell") -> None:
    """Register the `%%gpu` cell magic; called by `%load_ext warpbook`."""
    from warpbook.measuring.cells import register

    register(shell)
