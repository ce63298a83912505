"""A kernel matrix that is held whole, and the two ways to read rows that are in memory."""

import numpy as np

from tsvm_lib._support import Array, jit
from tsvm_lib._support.threads import each, spans
from tsvm_lib.gram.base import Gram

# A thread takes this many values at a time, so that handing them over costs little in comparison.
COMBINED_VALUES = 2**20
GATHERED_VALUES = 2**17
MIN_COMBINED_WIDTH = 4096  # memory is read fastest in long runs


class MatrixGram(Gram):
    """K (n, n) as a Gram."""

    def __init__(self, K: Array, rounding: Array | None = None) -> None:
        self.K, self.size, self.rounding = np.ascontiguousarray(K), len(K), rounding

    def diagonal(self) -> Array:
        return self.K.diagonal()

    def block(self, points: Array) -> Array:
        out = np.empty((len(points), len(points)), self.K.dtype)
        gather_rows(self.K, points, points, out, np.arange(len(points)))
        return out

    def dot(self, points: Array, coefs: Array) -> Array:
        return combine_rows(self.K, points, coefs)

    def subset(self, points: Array) -> Gram:
        return MatrixGram(self.block(points))


def as_gram(K: Array | Gram) -> Gram:
    return K if isinstance(K, Gram) else MatrixGram(K)


def combine_rows(matrix: Array, rows: Array, coefs: Array) -> Array:
    """coefs @ matrix[rows], in float64."""
    out = np.zeros(matrix.shape[1])

    def combine(columns: slice) -> None:
        jit.add_rows(matrix, rows, coefs, columns.start, out[columns])

    width = max(MIN_COMBINED_WIDTH, COMBINED_VALUES // max(len(rows), 1))
    each(combine, spans(len(out), width))
    return out


def gather_rows(matrix: Array, rows: Array, columns: Array, out: Array, places: Array) -> None:
    """out[places] = matrix[rows][:, columns]"""

    def gather(span: slice) -> None:
        jit.gather(matrix, rows[span], columns, out, places[span])

    height = GATHERED_VALUES // max(len(columns), 1) + 1
    each(gather, spans(len(rows), height))
