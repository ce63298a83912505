"""Kernels that the user computes: a function, or a whole matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from tsvm_lib._support import Array, jit
from tsvm_lib.kernels.base import Kernel
from tsvm_lib.kernels.points import Index, Points


@dataclass
class FunctionKernel(Kernel):
    """K(X, Y) = function(X, Y), on arrays or on lists of any objects."""

    function: Callable[[Any, Any], Any]
    thread_safe = False

    def prepare(self, X: Any) -> Points:
        return Points(X)

    def block(self, A: Points, B: Points) -> Array:
        X, Y = (list(p.data) if p.data.ndim == 1 else p.data for p in (A, B))
        K = self.function(X, Y)
        K = np.ascontiguousarray(K.toarray() if sparse.issparse(K) else K, dtype=np.float64)
        if K.shape != (len(A), len(B)):
            raise ValueError(
                f"The kernel function returned shape {K.shape} for {len(A)} and {len(B)} rows. "
                "It must take two collections and return the matrix of all their pairs."
            )
        if not np.isfinite(K).all():
            raise ValueError("The kernel function returned NaN or infinity.")
        return K


class MatrixRows(Points):
    """The rows `row_numbers` of a given kernel matrix, which is never copied."""

    def __init__(self, matrix: Array | None, row_numbers: Array) -> None:
        super().__init__(matrix)
        self.row_numbers = row_numbers

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, index: Index) -> Points:
        return MatrixRows(self.data, self.row_numbers[index])

    def detached(self) -> Points:
        return MatrixRows(None, self.row_numbers)  # new rows bring their own kernel values


class PrecomputedKernel(Kernel):
    """k(x_i, x_j) = X[i, j]: X is the kernel matrix, with a column for each training row."""

    def prepare(self, X: Array) -> Points:
        return MatrixRows(np.require(X, requirements="C"), np.arange(len(X)))

    def prepare_rows(self, X: Array, rows: Array) -> Points:
        return self.prepare(X)[rows]

    def block(self, A: Any, B: Any) -> Array:
        K = np.empty((len(A), len(B)))
        jit.gather(A.data, A.row_numbers, B.row_numbers, K, np.arange(len(A)))
        return K
