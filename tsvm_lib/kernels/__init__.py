"""Kernels on vectors, strings and graphs, and the functions that are sums of them."""

from tsvm_lib.kernels.base import Kernel
from tsvm_lib.kernels.expansion import Expansion
from tsvm_lib.kernels.named import NAMES, kernel_matrix, make_kernel
from tsvm_lib.kernels.points import Points
from tsvm_lib.kernels.vector import FORMULAS, VectorKernel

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
