"""Operators as cases (inputs, reference, tolerance, counts), and the candidates that solve them."""

from warpbook.ops.elementwise import Elementwise
from warpbook.ops.gemm import Gemm, ladder, rung
from warpbook.ops.libraries import CuBLAS, CuPy

__all__ = ["CuBLAS", "CuPy", "Elementwise", "Gemm", "ladder", "rung"]
