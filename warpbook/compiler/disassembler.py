"""Calls nvdisasm, which needs no GPU."""

import functools
import subprocess
import tempfile
from pathlib import Path

from warpbook.compiler import toolkit
from warpbook.errors import CardError, UnavailableError
from warpbook.system.installation import installer


@functools.lru_cache(maxsize=64)
def listing(cubin: bytes, *flags: str) -> str:
    program = toolkit.find_program("nvdisasm")
    if program is None:
        raise UnavailableError(f"nvdisasm was not found: `{installer()}` installs it on Linux")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernel.cubin")
        path.write_bytes(cubin)
        command = [program, "--print-code", str(path), *flags]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        lacks_card = "architecture" in done.stderr  # one that it has dropped, or does not know yet
        raise (CardError if lacks_card else UnavailableError)(
            f"nvdisasm failed: {done.stderr.strip()}"
        )
    return done.stdout


def section(text: str, symbol: str) -> list[str]:
    """The lines of one kernel, and of the functions that it calls."""
    return text.partition(f"\n.text.{symbol}:")[2].partition("\t.section")[0].splitlines()
