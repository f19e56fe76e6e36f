"""`bench`: the headline ratios. Above 1 is faster than the peer."""

import json
from pathlib import Path
from typing import Any

from warpbook.display import Table
from warpbook.errors import UnavailableError, WarpbookError
from warpbook.measuring import measure
from warpbook.measuring.measure import require_right
from warpbook.measuring.timings import Timing, Timings
from warpbook.ops import CuBLAS, Gemm, ladder


def bench(as_json: bool, plot: Path | None) -> None:
    if plot and (plot.suffix.lower() != ".png" or not plot.parent.is_dir()):
        raise WarpbookError(f"--plot needs a .png file in a folder that exists, not {plot}")
    stairs = _staircase()
    found = ratios(stairs)
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        rows = [
            [name, f"{row['ratio']:.3f}", row["tflops"], row["peer"], row["peer_tflops"]]
            for name, row in found.items()
        ]
        origins = "; ".join(dict.fromkeys(row["origin"] for row in found.values()))
        print(Table(["name", "ratio", "TFLOP/s", "peer", "its TFLOP/s"], rows, origins))
    if plot:
        from warpbook.plots import staircase
        from warpbook.plots.style import Picture

        picture = staircase(stairs)
        assert isinstance(picture, Picture)  # ratios() has already refused absent numbers
        plot.write_bytes(picture.png)


def ratios(stairs: Timings | None = None) -> dict[str, dict[str, Any]]:
    stairs = _staircase() if stairs is None else stairs
    *_, best = rungs = ladder()
    (warp_tiling,) = ladder(8)
    edges = measure({best: rungs[best]}, [Gemm(4096), Gemm(4097)])
    aligned, ragged = edges.series(best)
    return {
        "sgemm_warptile_vs_cublas": _ratio(stairs[warp_tiling], stairs["cuBLAS"], stairs),
        "sgemm_best_vs_cublas": _ratio(stairs[best], stairs["cuBLAS"], stairs),
        "sgemm_4097_vs_4096": _ratio(ragged, aligned, edges),
    }


def _staircase() -> Timings:
    """The same measurement as l5_2's, so that both use one recording."""
    return measure(ladder() | {"cuBLAS": CuBLAS()}, Gemm(4096))


def _ratio(ours: Timing, peer: Timing, run: Timings) -> dict[str, Any]:
    if run.origin.gpu is None:
        raise UnavailableError(f"a file in kernels/ differs from the recorded one. {run.origin}")
    for timing in (ours, peer):
        require_right(timing.label, timing.case, timing.problem)
    return {
        "ratio": round(ours.tflops / peer.tflops, 4),
        "gpu": run.origin.gpu.name,
        "live": not run.origin.date,
        "origin": str(run.origin),
        "kernel": ours.label,
        "case": str(ours.case),
        "tflops": round(ours.tflops, 2),
        "spread": ours.spread,
        "peer": peer.label,
        "peer_case": str(peer.case),
        "peer_tflops": round(peer.tflops, 2),
    }
