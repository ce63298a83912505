"""Kernels, computed a block at a time, and functions that are sums of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from tsvm_lib import jit
from tsvm_lib.parallel import each, spans

Array = np.ndarray
Index = Array | slice

NAMES = ("linear", "poly", "rbf", "sigmoid", "precomputed")
MOST_MADE_DENSE = 2**25  # entries
RBF_UNIT = float(np.sqrt(2 / np.log(2)))
SINGLE_ROUNDING = float(np.finfo(np.float32).eps)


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


@dataclass
class VectorKernel(Kernel):
    """A kernel that is a function of x.x' and the two norms, so one matrix product serves a block.

    Rows are measured from `centre`. That changes no linear or RBF machine, and keeps a large
    offset from swallowing the digits that tell rows apart. Preparing also folds gamma in.
    """

    name: str = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0
    centre: Array | None = None

    @property
    def needs_dense_rows(self) -> bool:
        return self.centre is not None

    def prepare(self, X: Any) -> Points:
        if self.centre is not None:
            X = (X.toarray() if sparse.issparse(X) else X) - self.centre
        elif self.name != "linear":
            X = X.astype(np.result_type(X.dtype, np.float32))  # a copy
        with np.errstate(over="ignore"):
            if self.name != "linear":  # the compiled loop for the RBF works in base 2
                X *= self.gamma**0.5 * (RBF_UNIT if self.name == "rbf" else 1)
            half_norms = row_norms(X, squared=True) / 2
            largest = 2 * half_norms.sum()
            if self.name == "poly":
                largest = (2 * half_norms.max(initial=0) + abs(self.coef0)) ** max(self.degree, 1)
        if not largest < np.inf:  # the compiled loops must never meet NaN
            raise ValueError("The kernel's values overflow. Scale the features, or lower gamma.")
        return Points(X, half_norms)

    def block(self, A: Points, B: Points) -> Array:
        if isinstance(A.data, np.ndarray) and isinstance(B.data, np.ndarray):
            products = A.data @ B.transposed
        else:
            products = safe_sparse_dot(A.data, B.transposed, dense_output=True)
            products = np.ascontiguousarray(products)
        if self.name != "rbf":
            return self._from_products(products)
        jit.gaussian_in_place(products, A.extra, B.extra)
        return products

    def apply(self, A: Points, B: Points, coefs: Array) -> Array:
        if self.name == "linear" and B.data.dtype == np.float64 and not sparse.issparse(coefs):
            return A.data @ (B.data.T @ coefs)
        return super().apply(A, B, coefs)

    def _from_products(self, products: Array) -> Array:
        if self.name == "linear":
            return products
        products += float(self.coef0)
        if self.name == "sigmoid":
            return np.tanh(products, out=products)
        if self.degree < 2:
            return products**self.degree
        power = products * products
        for _ in range(self.degree - 2):  # many times faster than `**`
            power *= products
        return power

    def diagonal(self, points: Points) -> Array:
        if self.name == "rbf":
            return np.ones(len(points))
        return self._from_products(2 * points.extra)

    def rounding(self, points: Points) -> Array:
        if self.name == "rbf":
            return SINGLE_ROUNDING * (1 + 2 * points.extra)
        largest = 2 * np.sqrt(points.extra) * np.sqrt(points.extra.max())  # Cauchy-Schwarz
        if self.name != "linear":
            largest += abs(self.coef0)
        power = self.degree if self.name == "poly" else 1
        return SINGLE_ROUNDING * (1 + power) * largest**power

    def cost(self, points: Points) -> float:
        return np.inf if sparse.issparse(points.data) else points.data.shape[1]

    def tile(self, B: Points) -> tuple[int, int]:
        if sparse.issparse(B.data):  # cutting sparse columns costs more than it saves
            return max(8, 2**19 // max(len(B), 1)), max(len(B), 1)
        return 512, 512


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


class _MatrixRows(Points):
    """Rows of a given kernel matrix: `extra` says which, so the matrix is never copied."""

    def __getitem__(self, index: Index) -> Points:
        return _MatrixRows(self.data, self.extra[index])


class PrecomputedKernel(Kernel):
    """X is the kernel matrix itself, with one column for each training row."""

    def prepare(self, X: Array) -> Points:
        return _MatrixRows(np.require(X, requirements="C"), np.arange(len(X)))

    def prepare_rows(self, X: Array, rows: Array) -> Points:
        return self.prepare(X)[rows]

    def block(self, A: Points, B: Points) -> Array:
        K = np.empty((len(A), len(B)))
        jit.gather(A.data, A.extra, B.extra, K, np.arange(len(A)))
        return K

    def at_hand(self, points: Points) -> Array | None:
        return points.data if np.array_equal(points.extra, np.arange(len(points.data))) else None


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
        if isinstance(self.points, _MatrixRows):  # new rows bring their own kernel values
            self.points = _MatrixRows(None, self.points.extra)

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


def make_kernel(
    kernel: Any,
    X: Any,
    gamma: float | str = "scale",
    degree: int = 3,
    coef0: float = 0.0,
    weights: Array | None = None,
) -> Kernel:
    """The kernel that an estimator's parameters name, for the training rows X."""
    if isinstance(kernel, Kernel):
        return kernel
    if callable(kernel):
        return FunctionKernel(kernel)
    if kernel == "precomputed":
        return PrecomputedKernel()
    share = np.full(X.shape[0], 1 / X.shape[0]) if weights is None else weights / weights.sum()
    means = share @ X
    if gamma == "scale":
        gamma = 1.0 if kernel == "linear" else _scale_gamma(X, share, means.mean())
    elif gamma == "auto":
        gamma = 1 / X.shape[1]
    centred = kernel in ("linear", "rbf")
    if sparse.issparse(X):  # centring makes rows dense, which is faster for an RBF on full rows
        centred = kernel == "rbf" and X.shape[0] * X.shape[1] < min(12 * X.nnz, MOST_MADE_DENSE)
    return VectorKernel(kernel, float(gamma), degree, coef0, means if centred else None)


def _scale_gamma(X: Any, share: Array, mean: float) -> float:
    """1 / (features * variance of all entries), where each row counts by its `share`."""
    with np.errstate(over="ignore", invalid="ignore"):
        if sparse.issparse(X):
            spread = share @ row_norms(X, squared=True) - X.shape[1] * mean**2
        else:
            pieces = spans(len(X), 2**16 // X.shape[1])  # X - mean, whole, would be slow to write
            spread = sum(share[rows] @ row_norms(X[rows] - mean, squared=True) for rows in pieces)
        doubtful = not spread > 1e-12 * X.shape[1] * mean**2  # it may be rounding and no more
    if doubtful and (counted := X[share > 0]).min() == counted.max():
        return 1.0
    if not 1e-305 < spread < np.inf:
        raise ValueError("The features' variance is beyond floating point. Scale the features.")
    return 1 / spread
