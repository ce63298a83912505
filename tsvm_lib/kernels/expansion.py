"""A fitted function: a weighted sum of kernel values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib._support.threads import spans
from tsvm_lib.kernels.base import Kernel
from tsvm_lib.kernels.points import Points

# New rows are prepared a batch at a time, so that memory does not grow with their number.
MAX_BATCH_ROWS = 2**14
MAX_BATCH_ENTRIES = 2**24  # where sparse rows are made dense


@dataclass
class Expansion:
    """Functions f(x) = sum_i coef_i k(x_i, x) + intercept, one for each column of `coef`.

    support : the x_i, as Points or as plain rows. If None, the kernel is linear and `coef` is w.
    coef : (n_support, n_functions), dense or sparse.
    intercept : (n_functions,)
    """

    kernel: Kernel
    support: Any
    coef: Array
    intercept: Array

    @cached_property
    def points(self) -> Points | None:
        is_ready = self.support is None or isinstance(self.support, Points)
        return self.support if is_ready else self.kernel.prepare(self.support)

    def __call__(self, X: Any) -> Array:
        """f at the rows of X, shape (n, n_functions)."""
        n_rows = MAX_BATCH_ROWS
        if self.kernel.needs_dense_rows:
            n_rows = min(n_rows, MAX_BATCH_ENTRIES // X.shape[1])
        batches = (self.kernel.prepare(X[span]) for span in spans(X.shape[0], n_rows))
        return np.vstack([self.at(batch) for batch in batches])

    def select(self, columns: Array) -> "Expansion":
        """Some of the functions, on only the points that they use."""
        coef, intercept = self.coef[:, columns], self.intercept[columns]
        if self.points is None:
            return Expansion(self.kernel, None, coef, intercept)
        used = np.flatnonzero(coef.any(axis=1))
        return Expansion(self.kernel, self.points[used], coef[used], intercept)

    def at(self, rows: Points) -> Array:
        """f at rows that are prepared already, shape (len(rows), n_functions)."""
        if self.points is None:
            out = rows.data @ self.coef + self.intercept
        else:
            out = self.kernel.apply(rows, self.points, self.coef) + self.intercept
        if not np.isfinite(out).all():
            raise ValueError("The kernel overflows on these rows: scale the features.")
        return out
