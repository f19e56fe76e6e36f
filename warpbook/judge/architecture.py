"""Gives an answer the compiler option that `wgmma` needs, since a saved file has no options."""

import copy
import re

from warpbook.compiler import nvrtc, text
from warpbook.compiler.unit import Unit
from warpbook.kernel import Kernel

HOPPER_ONLY = "-arch=sm_90a"
_INSTRUCTION = re.compile(r"\b(wgmma|setmaxnreg)\.[a-z]")


def needs_hopper(kernel: Kernel) -> bool:
    """Whether its source, or a header that it includes, has an instruction of sm_90a alone."""
    unit = Unit.gather(kernel.source, kernel.filename, kernel.options, kernel.home)
    suspects = (each for each in unit.texts if _INSTRUCTION.search(each))
    strings = (token for each in suspects for token in text.tokens(each) if token.endswith('"'))
    return any(_INSTRUCTION.search(each) for each in strings if not each.endswith('.cuh"'))


def with_option(kernel: Kernel) -> Kernel:
    """The kernel itself, unless it needs sm_90a and its options name no architecture."""
    if nvrtc.chosen_arch(kernel.options) or not needs_hopper(kernel):
        return kernel
    other = copy.copy(kernel)
    other.options = (*kernel.options, HOPPER_ONLY)
    return other


def without_option(kernel: Kernel) -> Kernel:
    """The reverse: without an option that the judge would add by itself."""
    if kernel.options != (HOPPER_ONLY,) or not needs_hopper(kernel):
        return kernel
    other = copy.copy(kernel)
    other.options = ()
    return other
