"""A fitted function: a weighted sum of kernel values."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib._support.threads import spans
from tsvm_lib.kernels.base import Kernel, Points
from tsvm_lib.kernels.custom import MatrixRows


@dataclass
class Expansion:
    """Functions f(x) = sum_i coef_i k(x_i, x) + intercept, one for each column of `coef`.

    Without `points` the kernel is linear and `coef` is w itself. `coef` may be sparse.
    """

    kernel: Kernel
    points: Points | None
    coef: Array
    intercept: Array

    def __post_init__(self) -> None:
        if isinstance(self.points, MatrixRows):  # new rows bring their own kernel values
            self.points = MatrixRows(None, self.points.extra)

    def __call__(self, X: Any) -> Array:
        most = min(2**14, 2**24 // X.shape[1]) if self.kernel.needs_dense_rows else 2**14
        blocks = (self.kernel.prepare(X[span]) for span in spans(X.shape[0], most))
        return np.vstack([self.at(block) for block in blocks])

    def select(self, columns: Array) -> "Expansion":
        """Some of the functions, on only the points that they use."""
        coef, intercept = self.coef[:, columns], self.intercept[columns]
        if self.points is None:
            return Expansion(self.kernel, None, coef, intercept)
        used = np.flatnonzero(coef.any(axis=1))
        return Expansion(self.kernel, self.points[used], coef[used], intercept)

    def at(self, rows: Points) -> Array:
        if self.points is None:
            out = rows.data @ self.coef + self.intercept
        else:
            out = self.kernel.apply(rows, self.points, self.coef) + self.intercept
        if not np.isfinite(out).all():
            raise ValueError("The kernel overflows on these rows: scale the features.")
        return out
