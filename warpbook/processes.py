"""Runs another program under a time limit, and leaves none of its processes behind."""

import math
import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from warpbook.display import progress


@dataclass(frozen=True)
class Ended:
    status: int | None  # negative for a signal; None if the program was stopped at the limit
    output: str  # stdout and stderr together


def run(
    command: Sequence[str], seconds: float, doing: str, variables: Mapping[str, str] | None = None
) -> Ended:
    """Wait for the command. It and its children end with this call, even on an interrupt."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env={**os.environ, **(variables or {})},
            start_new_session=True,
        )
        status = None
        try:
            for waited in progress(range(math.ceil(seconds)), None, f"{doing}, seconds so far"):
                with suppress(subprocess.TimeoutExpired):
                    status = process.wait(timeout=min(1, seconds - waited))
                    break
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(0)
        return Ended(status, output.read().decode(errors="replace"))
