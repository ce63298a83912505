"""What every kernel can do: compute its matrix, a block at a time."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from tsvm_lib._support import Array
from tsvm_lib._support.threads import each, spans

Index = Array | slice


@dataclass
class Points:
    """Rows made ready for a kernel, with one number a row that the kernel wants at hand."""

    data: Any
    extra: Array

    def __len__(self) -> int:
        return len(self.extra)

    def __getitem__(self, index: Index) -> "Points":
        if isinstance(index, slice) and index == slice(0, len(self)):
            return self
        return Points(self.data[index], self.extra[index])

    @cached_property
    def transposed(self) -> Any:
        return self.data.T.tocsr() if sparse.issparse(self.data) else self.data.T

    def detached(self) -> "Points":
        """The same points, without what only training needs."""
        return self

    def single(self) -> "Points":
        return Points(self.data.astype(np.float32), self.extra.astype(np.float32))


class Kernel:
    """A kernel says how to prepare points and how to compute one block; the rest is shared."""

    thread_safe = True
    side = 380  # of a square block that fits in the processor's cache

    @property
    def needs_dense_rows(self) -> bool:
        """Whether `prepare` fills in the zeros of sparse rows."""
        return False

    def prepare(self, X: Any) -> Points:
        raise NotImplementedError

    def prepare_rows(self, X: Any, rows: Array) -> Points:
        """Some of the training rows."""
        return self.prepare(X[rows])

    def block(self, A: Points, B: Points) -> Array:
        raise NotImplementedError

    def rounding(self, points: Points) -> Array | None:
        """The error of each point's kernel values in float32, or None if that is not on offer."""
        return None

    def at_hand(self, points: Points) -> Array | None:
        """The whole matrix of these points, if it needs no computing."""
        return None

    def cost(self, points: Points) -> float:
        """Roughly the multiplications in one kernel value."""
        return np.inf

    def tile(self, B: Points) -> tuple[int, int]:
        """The rows and columns of a block that is worth computing in one go."""
        return 2048, 4096

    def diagonal(self, points: Points) -> Array:
        parts = (points[span] for span in spans(len(points), 256))
        return np.concatenate([self.block(part, part).diagonal() for part in parts])

    def matrix(self, A: Points, B: Points) -> Array:
        """K(A, B), whole."""
        height, width = self.tile(B)
        if len(A) <= height and len(B) <= width:
            return self.block(A, B)
        K = np.empty((len(A), len(B)))
        self.fill(K, np.arange(len(A)), A, B)
        return K

    def fill(self, out: Array, rows: Array, A: Points, B: Points) -> None:
        """out[rows] = K(A, B), a tile at a time."""

        def compute(tile: tuple[slice, slice]) -> None:
            down, across = tile
            out[rows[down], across] = self.block(A[down], B[across])

        height, width = self.tile(B)
        tiles = product(spans(len(A), height), spans(len(B), width))
        each(compute, tiles, serial=not self.thread_safe)

    def apply(self, A: Points, B: Points, coefs: Array) -> Array:
        """K(A, B) @ coefs, a tile at a time: memory does not grow with len(A) * len(B)."""
        height, width = self.tile(B)
        height *= max(1, min(16, width // max(len(B), 1)))
        parts = [(B[span], coefs[span]) for span in spans(len(B), width)]
        out = np.zeros((len(A), *coefs.shape[1:]))

        def fill(span: slice) -> None:
            rows = A[span]
            for columns, weights in parts:
                block = self.block(rows, columns)
                out[span] += block @ weights.astype(block.dtype, copy=False)

        each(fill, spans(len(A), height), serial=not self.thread_safe)
        return out

    def __call__(self, X: Any, Y: Any = None) -> Array:
        """The matrix of k(x, y) over the rows of X and Y."""
        A = self.prepare(X)
        return self.matrix(A, A if Y is None else self.prepare(Y))
