"""`bench`: prints the headline ratios. Above 1 is faster than the peer."""

import json
from pathlib import Path

from warpbook.cli import headlines
from warpbook.display import Table
from warpbook.errors import WarpbookError


def bench(as_json: bool, plot: Path | None) -> None:
    if plot and (plot.suffix.lower() != ".png" or not plot.parent.is_dir()):
        raise WarpbookError(f"--plot needs a .png file in a folder that exists, not {plot}")
    stairs = headlines.staircase()
    found = headlines.ratios(stairs)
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
        from warpbook.plots import staircase
        from warpbook.plots.style import Picture

        picture = staircase(stairs)
        assert isinstance(picture, Picture)  # ratios() has already refused absent numbers
        plot.write_bytes(picture.png)
