"""Runs that no notebook makes, recorded so that "what if N is 2048?" has a real answer anywhere."""

from warpbook.measuring import measure
from warpbook.ops import CuBLAS, Gemm, hopper_ladder, ladder, tensor_ladder

SIZES = (1024, 2048, 4096, 4097, 8192)
_RAGGED = 4097  # no rung of the two tensor-core ladders takes it, as their `@needs` say


def obtain_all() -> None:
    peer = {"cuBLAS": CuBLAS()}
    measure(ladder() | peer, [Gemm(n) for n in SIZES])
    for rungs, types in (
        (tensor_ladder(), {"dtype": "float16", "out": "float32"}),
        (hopper_ladder(), {"dtype": "bfloat16"}),
    ):
        measure(rungs | peer, [Gemm(n, n, n, **types) for n in SIZES if n != _RAGGED])
