"""`check_emulated`: a quick verdict on a kernel, at the sizes given, that never uses a GPU."""

from dataclasses import replace

from warpbook.errors import TooBigError, UnsupportedError, WarpbookError
from warpbook.judge import architecture, compiling, emulated
from warpbook.judge.verdict import RejectedError, Verdict
from warpbook.kernel import Kernel, geometry
from warpbook.measuring.case import Case, check_case


def check_emulated(kernel: Kernel, *cases: Case) -> Verdict:
    """Run each small case whole in the emulator, and report the first fault or wrong output.

    It is safe for a kernel that would hang a GPU. Nothing is timed or saved.
    """
    if not isinstance(kernel, Kernel) or not cases:
        raise WarpbookError("check_emulated takes a Kernel, and then one or more cases")
    for case in cases:
        check_case(case)
    return replace(_verdict(architecture.with_option(kernel), cases), exercise=kernel.name)


def _verdict(kernel: Kernel, cases: tuple[Case, ...]) -> Verdict:
    for case in cases:
        try:
            with geometry.planning_for(geometry.EMULATOR):
                emulated.run(case, compiling.planned(kernel, case), (), {})
        except RejectedError as error:
            return error.verdict
        except (TooBigError, UnsupportedError) as error:
            return emulated.not_judged(case, error, "Try a smaller case, or use a GPU.")
    sizes = " and on ".join(map(str, cases))
    return Verdict("passed", f"It is right on {sizes} in the emulator, with no faults.")
