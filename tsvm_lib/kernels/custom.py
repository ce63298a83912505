"""Kernels that the user computes: a function, or a whole matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from tsvm_lib._support import Array, jit
from tsvm_lib.kernels.base import Index, Kernel, Points


@dataclass
class FunctionKernel(Kernel):
    """A user's function(X, Y) -> matrix, on arrays or on lists of any objects."""

    function: Callable[[Any, Any], Any]
    thread_safe = False
    side = 2048  # a call may be costly in itself, so make few

    def prepare(self, X: Any) -> Points:
        return Points(X, np.zeros(X.shape[0]))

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
    """Rows of a given kernel matrix: `extra` says which, so the matrix is never copied."""

    def __getitem__(self, index: Index) -> Points:
        return MatrixRows(self.data, self.extra[index])

    def detached(self) -> Points:
        return MatrixRows(None, self.extra)  # new rows bring their own kernel values


class PrecomputedKernel(Kernel):
    """X is the kernel matrix itself, with one column for each training row."""

    def prepare(self, X: Array) -> Points:
        return MatrixRows(np.require(X, requirements="C"), np.arange(len(X)))

    def prepare_rows(self, X: Array, rows: Array) -> Points:
        return self.prepare(X)[rows]

    def block(self, A: Points, B: Points) -> Array:
        K = np.empty((len(A), len(B)))
        jit.gather(A.data, A.extra, B.extra, K, np.arange(len(A)))
        return K

    def at_hand(self, points: Points) -> Array | None:
        return points.data if np.array_equal(points.extra, np.arange(len(points.data))) else None
