"""What every kernel can do: compute K(A, B), the matrix of k(x, x') for x in A and x' in B."""

from itertools import product
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib._support.threads import each, spans
from tsvm_lib.kernels.points import Points

TILE = (2048, 4096)  # 64 MB of values: few calls, in bounded memory
DIAGONAL_TILE = 256  # small, since all that is off the diagonal is thrown away
MAX_STACKED_TILES = 16  # narrow tiles are made taller, but threads still need several to share


class Kernel:
    """A subclass writes `prepare` and `block`. The rest is built from those two."""

    thread_safe = True  # whether several threads may call `block` at once

    @property
    def needs_dense_rows(self) -> bool:
        """Whether `prepare` fills in the zeros of sparse rows."""
        return False

    def prepare(self, X: Any) -> Points:
        """The rows of X, after any work that is needed only once a row."""
        raise NotImplementedError

    def block(self, A: Points, B: Points) -> Array:
        """K(A, B), shape (len(A), len(B)), in one go."""
        raise NotImplementedError

    def __call__(self, X: Any, Y: Any = None) -> Array:
        """The matrix of k(x, y) over the rows of X and Y. Without Y, it is X again."""
        A = self.prepare(X)
        return self.matrix(A, A if Y is None else self.prepare(Y))

    def prepare_rows(self, X: Any, rows: Array) -> Points:
        """Some of the training rows."""
        return self.prepare(X[rows])

    def tile(self, B: Points) -> tuple[int, int]:
        """The height and width of the blocks that a large K(A, B) is cut into."""
        return TILE

    def diagonal(self, points: Points) -> Array:
        """k(x, x), shape (len(points),)."""
        parts = (points[span] for span in spans(len(points), DIAGONAL_TILE))
        return np.concatenate([self.block(part, part).diagonal() for part in parts])

    def matrix(self, A: Points, B: Points) -> Array:
        """K(A, B), shape (len(A), len(B)), of any size."""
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
        """K(A, B) @ coefs, a tile at a time: memory does not grow with len(A) * len(B).

        coefs : (len(B),) or (len(B), n_functions).
        """
        height, width = self.tile(B)
        times_narrower = width // max(len(B), 1)
        height *= max(1, min(MAX_STACKED_TILES, times_narrower))
        parts = [(B[span], coefs[span]) for span in spans(len(B), width)]
        out = np.zeros((len(A), *coefs.shape[1:]))

        def add_up(span: slice) -> None:
            rows = A[span]
            for columns, column_coefs in parts:
                block = self.block(rows, columns)
                out[span] += block @ column_coefs.astype(block.dtype, copy=False)

        each(add_up, spans(len(A), height), serial=not self.thread_safe)
        return out
