"""`bench`: prints the headline ratios. Above 1 is faster than the peer."""

import json
from pathlib import Path

from warpbook.cli import emulator_bench, estimate_bench, headlines
from warpbook.errors import UnavailableError, WarpbookError
from warpbook.system.display import Table


def bench(as_json: bool, plot: Path | None, emulator: bool, estimates: bool) -> None:
    if plot and (plot.suffix.lower() != ".png" or not plot.parent.is_dir()):
        raise WarpbookError(f"--plot needs a .png file in a folder that exists, not {plot}")
    if emulator and estimates:
        raise WarpbookError("choose one of --emulator and --estimates")
    if emulator:
        emulator_bench.bench(as_json)
    elif estimates:
        estimate_bench.bench(as_json, plot)
    else:
        _ratios(as_json, plot)


def _ratios(as_json: bool, plot: Path | None) -> None:
    found = headlines.ratios()
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        rows = [
            [name, f"{row['ratio']:.3f}", row["speed"], row["peer"], row["peer_speed"], row["unit"]]
            for name, row in found.items()
        ]
        origins = "; ".join(dict.fromkeys(row["origin"] for row in found.values()))
        print(Table(["name", "ratio", "speed", "peer", "its speed", "unit"], rows, origins))
    if plot:
        from warpbook.drawing.picture import Picture
        from warpbook.plots import whole_staircase

        picture = whole_staircase(headlines.whole_staircase())
        if not isinstance(picture, Picture):
            raise UnavailableError(str(picture))
        plot.write_bytes(picture.png)
