"""Rows in the form that a kernel computes with, so that the work on each row is done once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from tsvm_lib._support import Array

Index = Array | slice


@dataclass
class Points:
    """What `Kernel.prepare` returns, and `Kernel.block` takes.

    data : (n, ...), an array or a sparse matrix with a row for each point.
    half_norms : (n,), each |x|^2 / 2, for a kernel that needs them.
    """

    data: Any
    half_norms: Any = None

    def __len__(self) -> int:
        return self.data.shape[0] if self.half_norms is None else len(self.half_norms)

    def __getitem__(self, index: Index) -> "Points":
        if isinstance(index, slice) and index == slice(0, len(self)):
            return self  # which keeps `transposed`
        if self.half_norms is None:
            return Points(self.data[index])
        return Points(self.data[index], self.half_norms[index])

    @cached_property
    def transposed(self) -> Any:
        """(n_features, n), the right-hand side of a matrix product."""
        return self.data.T.tocsr() if sparse.issparse(self.data) else self.data.T

    def detached(self) -> "Points":
        """The same points, without what only training needs."""
        return self

    def single(self) -> "Points":
        """The same points in single precision, float32."""
        half_norms = None if self.half_norms is None else self.half_norms.astype(np.float32)
        return Points(self.data.astype(np.float32), half_norms)
