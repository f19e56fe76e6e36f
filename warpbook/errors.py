"""The errors that Warpbook raises on purpose. Each says what happened and what to do."""


class WarpbookError(Exception):
    """Base class. In a notebook it shows its message, without Warpbook's own stack frames."""

    def _render_traceback_(self) -> list[str]:
        return [f"{type(self).__name__}: {self}"]


class CompileError(WarpbookError):
    """The CUDA source, or the launch geometry that it states, is wrong."""


class LaunchError(WarpbookError):
    """A launch was refused before it reached the GPU."""


class UnmetNeedError(LaunchError):
    """The arguments fail a condition that the kernel states with `@needs`."""


class GpuFaultError(WarpbookError):
    """A kernel faulted, and this process can no longer use the GPU."""


class UnavailableError(WarpbookError):
    """This machine lacks something that the request needs: a GPU, a tool or a permission."""


class CardError(UnavailableError):
    """This GPU lacks the instructions or the shared memory that a kernel or a library needs."""


class RecordingError(WarpbookError):
    """A recording is missing, damaged or too new."""


class DefinitionError(WarpbookError):
    """An exercise's or an operator's definition is broken. `check` adds the file and line."""

    function: object = None  # the one at fault, if it returned something wrong


class SizeError(WarpbookError):
    """An operator cannot have these sizes."""


class FaultError(WarpbookError):
    """A kernel faulted in the emulator. Nothing is spoilt: mend it, and launch again."""


class UnsupportedError(UnavailableError):
    """A kernel uses an instruction that the emulator does not have."""


class TooBigError(UnavailableError):
    """A launch is too much work, or needs too much memory, for the emulator."""

    blocks: int = 0  # how many of the launch's blocks would work, when that is the way out


class RunawayLoopError(TooBigError):
    """A launch is too much work because of a loop that shows no sign of ending."""


class NoEstimateError(UnsupportedError):
    """A launch's time cannot be estimated. The message names what is in the way."""
