"""What solvers ask of a kernel matrix, and the two simplest ways to answer."""

from functools import cached_property
from typing import Any

import numpy as np

from tsvm_lib._support import Array, jit
from tsvm_lib._support.threads import each, spans
from tsvm_lib.kernels import Expansion

Weights = tuple[Any, Array]  # which points or features, and their coefficients


class Gram:
    """What a solver may ask of a kernel matrix K."""

    size: int
    features: Any = None  # F with K = F F', where that is known
    rounding: Array | None = None  # each point's error in `block` and `dot`; None for float64
    _border: tuple[Array, Array] | None = None  # the last mean: every class asks for the same

    def __len__(self) -> int:
        return self.size

    def __matmul__(self, coefs: Array) -> Array:
        """K @ coefs, in float64."""
        support = np.flatnonzero(coefs)
        return self.exact_dot(np.arange(self.size), support, coefs[support])

    def diagonal(self) -> Array:
        raise NotImplementedError

    @cached_property
    def typical(self) -> float:
        """The size of a typical entry of the diagonal: the data's squared radius."""
        return float(np.abs(self.diagonal()).mean())

    def block(self, points: Array) -> Array:
        """K[points][:, points]."""
        raise NotImplementedError

    def dot(self, points: Array, coefs: Array) -> Array:
        """K[:, points] @ coefs, for distinct points."""
        raise NotImplementedError

    def exact_dot(self, rows: Array, points: Array, coefs: Array) -> Array:
        """K[rows][:, points] @ coefs, in float64 throughout."""
        return self.dot(points, coefs)[rows]

    def subset(self, points: Array) -> "Gram":
        raise NotImplementedError

    def with_mean(self, share: Array) -> "Gram":
        """K with one more point, last: the mean of the points in feature space, by `share`."""
        if self._border is None or not np.array_equal(share, self._border[0]):
            points = np.flatnonzero(share)
            self._border = share, self.exact_dot(np.arange(self.size), points, share[points])
        return BorderedGram(self, self._border[1], self._border[1] @ share)

    def weights(self, coefs: Array) -> Weights:
        """The function with these coefficients, in the compact form that `expansion` takes."""
        points = coefs.nonzero()[0]
        return points, coefs[points]

    def expansion(self, weights: list[Weights], intercepts: Array) -> Expansion:
        raise NotImplementedError


class MatrixGram(Gram):
    """A matrix that is held whole."""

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


class BorderedGram(Gram):
    """A Gram with one more point, whose kernel values are `border`, and `corner` with itself."""

    def __init__(self, base: Gram, border: Array, corner: float) -> None:
        self.base, self.size, self.typical = base, base.size + 1, base.typical
        self.border = np.append(border, corner)
        if base.rounding is not None:
            self.rounding = np.append(base.rounding, 0.0)

    def diagonal(self) -> Array:
        return np.append(self.base.diagonal(), self.border[-1])

    def block(self, points: Array) -> Array:
        extra = points == self.base.size
        K = self.base.block(np.where(extra, points.min() % self.base.size, points))
        K[extra], K[:, extra] = self.border[points], self.border[points, None]
        return K

    def dot(self, points: Array, coefs: Array) -> Array:
        real = points < self.base.size
        inner = self.base.dot(points[real], coefs[real])
        last = self.border[points[real]] @ coefs[real]
        return np.append(inner, last) + coefs[~real].sum() * self.border

    def exact_dot(self, rows: Array, points: Array, coefs: Array) -> Array:
        real, inner = points < self.base.size, rows < self.base.size
        out = np.full(len(rows), self.border[points[real]] @ coefs[real])
        out[inner] = self.base.exact_dot(rows[inner], points[real], coefs[real])
        return out + coefs[~real].sum() * self.border[rows]

    def subset(self, points: Array) -> Gram:
        if points[-1] < self.base.size:  # points come sorted, so the extra one would be last
            return self.base.subset(points)
        real = points[:-1]
        return BorderedGram(self.base.subset(real), self.border[real], float(self.border[-1]))


def combine_rows(matrix: Array, rows: Array, coefs: Array) -> Array:
    """coefs @ matrix[rows], in float64."""
    out = np.zeros(matrix.shape[1])
    width = max(4096, 2**20 // max(len(rows), 1))
    each(lambda s: jit.add_rows(matrix, rows, coefs, s.start, out[s]), spans(len(out), width))
    return out


def gather_rows(matrix: Array, rows: Array, columns: Array, out: Array, places: Array) -> None:
    """out[places] = matrix[rows][:, columns]"""
    height = 2**17 // max(len(columns), 1) + 1
    each(lambda s: jit.gather(matrix, rows[s], columns, out, places[s]), spans(len(rows), height))
