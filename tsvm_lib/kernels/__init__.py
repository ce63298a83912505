"""Kernels on vectors, strings and graphs, and the functions that are sums of them."""

from tsvm_lib.kernels.base import Kernel, Points
from tsvm_lib.kernels.expansion import Expansion
from tsvm_lib.kernels.named import FORMULAS, NAMES, kernel_matrix, make_kernel
from tsvm_lib.kernels.vector import VectorKernel

__all__ = [
    "FORMULAS",
    "NAMES",
    "Expansion",
    "Kernel",
    "Points",
    "VectorKernel",
    "kernel_matrix",
    "make_kernel",
]
