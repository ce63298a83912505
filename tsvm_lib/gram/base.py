"""What solvers ask of a kernel matrix, and how any such matrix gains one more point."""

from functools import cached_property
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.kernels import Expansion

CompactCoefs = tuple[Any, Array]  # which points or features, and their coefficients


class Gram:
    """A kernel matrix K (n, n), however it is held. `points` and `rows` are arrays of indices."""

    size: int  # n
    rounding: Array | None = None  # (n,), each point's error in `block` and `dot`; None for float64
    features: Any = None  # F (n, d) with K = F F', where that is known
    mean_row: int | None = None  # the row of F that `with_mean` added
    _border: tuple[Array, Array] | None = None  # the last mean: every class asks for the same

    def __len__(self) -> int:
        return self.size

    def __matmul__(self, coefs: Array) -> Array:
        """K @ coefs, in float64."""
        support = np.flatnonzero(coefs)
        return self.exact_dot(np.arange(self.size), support, coefs[support])

    def diagonal(self) -> Array:
        """k(x_i, x_i), shape (n,)."""
        raise NotImplementedError

    @cached_property
    def typical(self) -> float:
        """The size of a typical entry of the diagonal: the data's squared radius."""
        return float(np.abs(self.diagonal()).mean())

    def block(self, points: Array) -> Array:
        """K[points][:, points]. A point may come twice."""
        raise NotImplementedError

    def dot(self, points: Array, coefs: Array) -> Array:
        """K[:, points] @ coefs, shape (n,), for distinct points."""
        raise NotImplementedError

    def exact_dot(self, rows: Array, points: Array, coefs: Array) -> Array:
        """K[rows][:, points] @ coefs, in float64 throughout."""
        return self.dot(points, coefs)[rows]

    def subset(self, points: Array) -> "Gram":
        """K[points][:, points] as a Gram, for distinct points in ascending order."""
        raise NotImplementedError

    def combine(self, points: Array, coefs: Array) -> Array:
        """w = F[points]' coefs, shape (d,). Only for a Gram that has `features`."""
        raise NotImplementedError

    def project(self, w: Array) -> Array:
        """F w, shape (n,). Only for a Gram that has `features`."""
        raise NotImplementedError

    def with_mean(self, share: Array) -> "Gram":
        """K with one more point, last: the mean of the points in feature space, by `share`."""
        if self._border is None or not np.array_equal(share, self._border[0]):
            self._border = share, self @ share
        _, border = self._border
        return BorderedGram(self, border, corner=border @ share)

    def compact(self, coefs: Array) -> CompactCoefs:
        """The function with these coefficients (n,), in the small form that `expansion` takes."""
        points = coefs.nonzero()[0]
        return points, coefs[points]

    def expansion(self, functions: list[CompactCoefs], intercepts: Array) -> Expansion:
        """The functions, each with its intercept, ready to be applied to new rows."""
        raise NotImplementedError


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
        is_added = points == self.base.size
        stand_in = points.min() % self.base.size  # any point of the base: its values are replaced
        K = self.base.block(np.where(is_added, stand_in, points))
        K[is_added] = self.border[points]
        K[:, is_added] = self.border[points, None]
        return K

    def dot(self, points: Array, coefs: Array) -> Array:
        real = points < self.base.size
        inner = self.base.dot(points[real], coefs[real])
        last = self.border[points[real]] @ coefs[real]
        return np.append(inner, last) + coefs[~real].sum() * self.border

    def exact_dot(self, rows: Array, points: Array, coefs: Array) -> Array:
        real = points < self.base.size
        real_rows = rows < self.base.size
        out = np.full(len(rows), self.border[points[real]] @ coefs[real])
        out[real_rows] = self.base.exact_dot(rows[real_rows], points[real], coefs[real])
        return out + coefs[~real].sum() * self.border[rows]

    def subset(self, points: Array) -> Gram:
        if points[-1] < self.base.size:  # points come sorted, so the added one would be last
            return self.base.subset(points)
        real = points[:-1]
        return BorderedGram(self.base.subset(real), self.border[real], float(self.border[-1]))
