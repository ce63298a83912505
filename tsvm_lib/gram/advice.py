"""What the cache wants to know about each kind of kernel.

Each question has an answer that is safe for any kernel. A kind that has a better one registers it.
"""

from functools import singledispatch

import numpy as np
from scipy import sparse

from tsvm_lib._support import Array
from tsvm_lib.kernels import Kernel, Points, VectorKernel
from tsvm_lib.kernels.custom import FunctionKernel, MatrixRows, PrecomputedKernel

FLOAT32_EPS = float(np.finfo(np.float32).eps)
BLOCK_SIDE = 380  # the block then fits in the processor's cache
FUNCTION_BLOCK_SIDE = 2048  # a call of the user's function may be costly in itself, so make few


@singledispatch
def float32_error(kernel: Kernel, points: Points) -> Array | None:
    """(n,), the error of each point's kernel values in float32. None if only float64 will do."""
    return None


@float32_error.register
def _vector_error(kernel: VectorKernel, points: Points) -> Array:
    half_norms = points.half_norms
    if kernel.name == "rbf":
        return FLOAT32_EPS * (1 + 2 * half_norms)
    largest = 2 * np.sqrt(half_norms) * np.sqrt(half_norms.max())  # x.x' <= |x| |x'|
    if kernel.name != "linear":
        largest += abs(kernel.coef0)
    power = kernel.degree if kernel.name == "poly" else 1
    return FLOAT32_EPS * (1 + power) * largest**power


@singledispatch
def value_cost(kernel: Kernel, points: Points) -> float:
    """Roughly the multiplications in one kernel value. Infinite if any value is worth keeping."""
    return np.inf


@value_cost.register
def _vector_cost(kernel: VectorKernel, points: Points) -> float:
    return np.inf if sparse.issparse(points.data) else points.data.shape[1]


@singledispatch
def given_matrix(kernel: Kernel, points: Points) -> Array | None:
    """(n, n), the whole matrix of these points, if it needs no computing."""
    return None


@given_matrix.register
def _precomputed_matrix(kernel: PrecomputedKernel, points: MatrixRows) -> Array | None:
    is_whole = np.array_equal(points.row_numbers, np.arange(len(points.data)))
    return points.data if is_whole else None


def block_side(kernel: Kernel) -> int:
    """The side of the square blocks in which a symmetric matrix is computed."""
    return FUNCTION_BLOCK_SIDE if isinstance(kernel, FunctionKernel) else BLOCK_SIDE
