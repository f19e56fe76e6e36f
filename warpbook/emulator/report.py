"""What the emulator saw of one launch. It holds no times: a CPU can tell nothing about those."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape

from warpbook.display import Notice, Shown, Table
from warpbook.emulator.faults import Fault
from warpbook.emulator.traffic import WarpAccess

COUNTERS = (
    "global_load_requests",
    "global_load_sectors",
    "global_store_requests",
    "global_store_sectors",
    "global_atomic_requests",
    "global_atomic_sectors",
    "shared_load_requests",
    "shared_load_wavefronts",
    "shared_store_requests",
    "shared_store_wavefronts",
)


class Count(int):
    """A total, which also has its parts by source line."""

    by_line: dict[int, int]

    @classmethod
    def of(cls, by_line: Mapping[int, int]) -> "Count":
        count = cls(sum(by_line.values()))
        count.by_line = dict(sorted(by_line.items()))
        return count


@dataclass(frozen=True, repr=False)
class Report(Shown):
    faults: tuple[Fault, ...]
    printed: str
    accesses: tuple[WarpAccess, ...]  # for each line and array, the costliest warp's
    finished: bool  # False when a fault stopped the launch
    global_load_requests: Count
    global_load_sectors: Count
    global_store_requests: Count
    global_store_sectors: Count
    global_atomic_requests: Count
    global_atomic_sectors: Count
    shared_load_requests: Count
    shared_load_wavefronts: Count
    shared_store_requests: Count
    shared_store_wavefronts: Count

    def _table(self) -> Table | Notice:
        rows = []
        for asked, cost in zip(COUNTERS[::2], COUNTERS[1::2], strict=True):
            *access, unit = cost.split("_")
            for line, requests in getattr(self, asked).by_line.items():
                total = getattr(self, cost).by_line[line]
                rows.append(
                    (line, " ".join(access), requests, f"{total:,} {unit}", total / requests)
                )
        rows.sort(key=lambda row: row[0])
        note = "emulated on the CPU, and counted as written"
        if not self.faults:
            note = f"No faults; {note}."
        else:
            note = f"{note.capitalize()}{'' if self.finished else ', up to the fault'}."
        if not rows:
            return Notice(note)
        return Table(["line", "access", "requests", "cost", "a request"], rows, note)

    def __str__(self) -> str:
        return "\n\n".join(map(str, (*self.faults, self._table())))

    def html(self) -> str:
        style = "border-left: 4px solid #d55e00; padding: 0.3em 0.8em; margin-bottom: 0.6em"
        faults = (
            f'<div style="{style}"><b>{fault.kind}</b>: {escape(fault.message)}'
            f'<pre style="margin: 0.3em 0 0">{escape(fault.quoted)}</pre></div>'
            for fault in self.faults
        )
        return "".join(faults) + self._table().html()
