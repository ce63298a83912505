"""Kernels on vectors, strings and graphs, and the functions that are sums of them."""

from tsvm_lib.kernels.base import Kernel, Points
from tsvm_lib.kernels.expansion import Expansion
from tsvm_lib.kernels.named import MOST_MADE_DENSE, NAMES, make_kernel
from tsvm_lib.kernels.vector import VectorKernel

__all__ = [
    "MOST_MADE_DENSE",
    "NAMES",
    "Expansion",
    "Kernel",
    "Points",
    "VectorKernel",
    "make_kernel",
]
