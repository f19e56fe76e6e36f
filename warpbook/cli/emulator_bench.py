"""`bench --emulator`: how long this CPU takes to emulate some rungs, with every check on."""

import json
import statistics
import time

import numpy as np

from warpbook.kernel import Kernel
from warpbook.measuring.case import Case, Trial
from warpbook.measuring.measure import require_right
from warpbook.ops import Attention, Gemm, hopper_attention_ladder, hopper_ladder, rung
from warpbook.system.display import Table

ROUNDS = 3


def bench(as_json: bool) -> None:
    found = {
        "emulator_tiled": _seconds(3, rung(3), Gemm(256)),
        "emulator_naive": _seconds(1, rung(1), Gemm(256, 512, 1408)),
        "emulator_hopper_gemm": _last(hopper_ladder(), Gemm(256, 512, 256, "bfloat16")),
        "emulator_hopper_attention": _last(
            hopper_attention_ladder(), Attention(256, 128, dtype="bfloat16")
        ),
    }
    if as_json:
        print(json.dumps(found, indent=2))
        return
    rows = [[name, *row.values()] for name, row in found.items()]
    note = f"seconds on one core of this CPU; the first run also compiles, then median of {ROUNDS}"
    print(Table(["name", "rung", "case", "first", "later"], rows, note))


def _last(ladder: dict[str, Kernel], case: Case) -> dict[str, object]:
    return _seconds(len(ladder), [*ladder.values()][-1], case)


def _seconds(number: int, kernel: Kernel, case: Case) -> dict[str, object]:
    trial, times = Trial(case, np), []
    args = tuple(trial.values.values())

    def run() -> None:
        start = time.perf_counter()
        report = kernel.plan(*args).emulate(args)
        times.append(round(time.perf_counter() - start, 3))
        require_right(f"rung {number}", case, "\n".join(map(str, report.faults)))

    for _ in range(1 + ROUNDS):
        require_right(f"rung {number}", case, trial.judge(run).problem)
    later = statistics.median(times[1:])
    return {"rung": number, "case": str(case), "first_seconds": times[0], "seconds": later}
