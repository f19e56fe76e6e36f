"""The estimates that a result holds. Each is worked out when it is first shown or asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

from warpbook.errors import FaultError, NoEstimateError, WarpbookError
from warpbook.estimator import Estimate
from warpbook.kernel import Kernel
from warpbook.measuring import estimates
from warpbook.measuring.case import Candidate, Case
from warpbook.measuring.origin import Origin
from warpbook.recordings import digest

Found = Sequence[Estimate] | str  # one for each launch, or why there are none
_KNOWN: dict[str, Found] = {}


@dataclass(frozen=True)
class Subject:
    """A candidate, and its key when the result was made, since its file may be edited later."""

    candidate: Candidate
    key: object

    def estimates(self, case: Case, origin: Origin) -> Found:
        """For the card of that origin."""
        try:
            return self._estimates(case, origin)
        except WarpbookError as error:
            return _reason(error)

    def _estimates(self, case: Case, origin: Origin) -> Found:
        candidate = self.candidate
        if candidate.key() != self.key:
            return "it has been edited since. Run its cell again"
        if isinstance(candidate, Kernel):
            kernels = [candidate]
        else:
            kernels = [kernel for kernel, _ in candidate.launches(case.arguments)]
        gpu = origin.card
        texts = [each.source for each in kernels]  # an estimate cites lines, which keys ignore
        key = digest([self.key, texts, case.key(), str(case), gpu.name])
        if key not in _KNOWN:
            try:
                _KNOWN[key] = estimates.of_each_launch(candidate, case, gpu)
            except (NoEstimateError, FaultError) as error:
                _KNOWN[key] = _reason(error)
        return _KNOWN[key]


def _reason(error: WarpbookError) -> str:
    """On one line, to follow "No estimate: "."""
    text = " ".join(str(error).split()).rstrip(".")
    return text.removeprefix("there is no estimate for ")
