"""Four ways to measure the distance between rows, each fitted to them without their labels.

A view maps rows X (n, n_features) to coordinates Z (n, n_coordinates), where distance is Euclidean.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import StandardScaler
from sklearn.utils.extmath import row_norms

from tsvm_lib._support import Array

MAX_DISCRETE_VALUES = 5  # a column with so few values is likely a category or a rating
MAX_DENSE_FEATURES = 512  # wider sparse rows, such as text, stay sparse in every view
UNIT_LENGTH_TOLERANCE = 0.01  # files round their values
MAX_ENTRIES_TO_EXPAND = 2**23  # a larger X gets one ranked coordinate a column, to save memory
BINARY_STRETCH = 1.25  # a column of two values needs fewer labels than others, so it counts more
N_KNOTS = 64  # ranks are interpolated between so many values, to keep a column's table small
CONSTANT_TOLERANCE = 1e-12  # a smaller standard deviation, relative to the mean, is rounding
WHITENING_RIDGE = 0.01  # added to each variance, so that no direction is magnified over tenfold

View = Callable[[Any], Any]


def make_views(X: Any) -> dict[str, View]:
    """The views that suit the rows X, fitted to them, by name."""
    if _is_normalised_text(X):
        return {"given": Given()}
    if not sparse.issparse(X):
        views: dict[str, View] = {"given": Given(), "ranked": Ranked(X), "whitened": Whitened(X)}
        if X.shape[1] < X.shape[0]:  # or the principal axes cannot be estimated
            views["half-whitened"] = HalfWhitened(X)
        return views
    # Of millions of columns, most may be empty. Column 0 stays in case all are.
    used = np.union1d(X.indices, [0])
    return {
        "given": Given(),
        "ranked": ColumnSubset(Ranked(X[:, used]), used),
        "whitened": ColumnSubset(Whitened(X[:, used]), used),
    }


def continuous_views(X: Any) -> dict[str, View]:
    """The views again, without the discrete columns; none if those are absent or the main part.

    A category cuts a neighbour graph into islands, whether or not it bears on the class. With few
    labels, such islands pass for the classes' own clusters.
    """
    if sparse.issparse(X) or _is_normalised_text(X):
        return {}
    steps = np.diff(np.sort(X, axis=0), axis=0)
    n_values = 1 + np.count_nonzero(steps, axis=0)
    is_continuous = n_values > MAX_DISCRETE_VALUES
    variances = X.var(axis=0) * (n_values > 1)  # exactly 0 for a constant column
    discrete_variance = variances[~is_continuous].sum()
    continuous_variance = variances[is_continuous].sum()
    if not 0 < discrete_variance < continuous_variance:
        return {}
    views = make_views(X[:, is_continuous])
    return {name: ColumnSubset(view, is_continuous) for name, view in views.items()}


def column_of(view: View, Z: Any) -> Array:
    """(n_coordinates,): the same number for those of Z that came from the same column."""
    inner = view.view if isinstance(view, ColumnSubset) else view
    n_coordinates = Z.shape[1]
    return inner.column_of if isinstance(inner, Ranked) else np.arange(n_coordinates)


def dense_if_narrow(X: Any) -> Any:
    """Narrow rows become dense, so that their format cannot change the model."""
    return X.toarray() if sparse.issparse(X) and X.shape[1] <= MAX_DENSE_FEATURES else X


def _is_normalised_text(X: Any) -> bool:
    """Wide rows of length 1 that are mostly zeros, as TF-IDF's are.

    Their columns have been weighed on purpose, and the other views would only inflate rare words.
    """
    n_rows, n_features = X.shape
    n_nonzero = X.nnz if sparse.issparse(X) else np.count_nonzero(X)
    is_mostly_zeros = n_nonzero <= n_rows * n_features / 2
    if n_features <= MAX_DENSE_FEATURES or not is_mostly_zeros:
        return False
    lengths = row_norms(X)
    return np.allclose(lengths[lengths > 0], 1, atol=UNIT_LENGTH_TOLERANCE)


@dataclass
class Given:
    """The features as they are."""

    def __call__(self, X: Any) -> Any:
        return X


@dataclass
class ColumnSubset:
    """A view of some of the columns."""

    view: View
    columns: Array

    def __call__(self, X: Any) -> Any:
        return self.view(X[:, self.columns])


class Whitened:
    """Every direction given about the same variance, so that a faint one can decide the class.

    Z = standardised X @ V diag(eigenvalues + WHITENING_RIDGE)^-1/2, from the eigenvectors V of the
    correlation matrix. Sparse columns are only scaled, and columns that outnumber the rows are only
    standardised, since their correlations cannot be estimated.
    """

    def __init__(self, X: Any) -> None:
        n_rows, n_features = X.shape
        scaler = StandardScaler(with_mean=not sparse.issparse(X)).fit(X)
        # The scaler would keep a constant column, whose units would then count in new rows.
        std = np.sqrt(scaler.var_)
        is_constant = std <= CONSTANT_TOLERANCE * np.abs(scaler.mean_)
        scale = np.divide(1, std, out=np.zeros(n_features), where=~is_constant)

        self.mean = None if sparse.issparse(X) else scaler.mean_  # centring would fill the zeros
        if sparse.issparse(X) or n_features >= n_rows:
            self.matrix = sparse.diags_array(scale, format="csr")
        else:
            standardised = (X - self.mean) * scale
            eigenvalues, V = np.linalg.eigh(standardised.T @ standardised / n_rows)
            self.matrix = scale[:, None] * V / np.sqrt(eigenvalues + WHITENING_RIDGE)

    def __call__(self, X: Any) -> Any:
        if self.mean is None:
            return sparse.csr_array(X) @ self.matrix
        return np.ascontiguousarray((X - self.mean) @ self.matrix)


class HalfWhitened:
    """Each principal axis of the features as given, with the square root of its variance.

    Near rows are then near in the faint directions too, while noise is magnified only a little.
    """

    def __init__(self, X: Array) -> None:
        self.mean = X.mean(axis=0)
        centred = X - self.mean
        scale = np.abs(centred).max() or 1.0  # so that no square overflows
        eigenvalues, V = np.linalg.eigh((centred / scale).T @ (centred / scale))
        ridge = WHITENING_RIDGE**2 * eigenvalues.mean() or 1.0  # the same tenfold limit
        self.matrix = V / (eigenvalues.clip(min=0) + ridge) ** 0.25 / scale

    def __call__(self, X: Array) -> Array:
        return (X - self.mean) @ self.matrix


class Ranked:
    """Each value's rank z in its column, from 0 to 1: blind to units, skew and outliers.

    cos(j pi z) / j for j = 1, 2, 3 stand for it, so that even a linear function can bend in each
    column. Ranks forget how large a gap is, so a fourth coordinate is the standardised value,
    softly clipped. Z holds every column's first coordinate, then the others of the `is_expanded`.
    """

    def __init__(self, X: Any) -> None:
        self.tables = [_rank_table(column, X.shape[0]) for column in _stored_columns(X)]
        is_binary = np.array([len(values) <= 2 for values, _ in self.tables])
        self.stretch = np.where(is_binary, BINARY_STRETCH, 1)
        self.is_expanded = ~is_binary & (X.size <= MAX_ENTRIES_TO_EXPAND)
        columns = np.arange(X.shape[1])
        self.column_of = np.r_[columns, np.tile(columns[self.is_expanded], 3)]
        scaler = StandardScaler(with_mean=False).fit(X)
        self.mean, self.std = scaler.mean_, scaler.scale_
        self.rank_of_zero = None
        if sparse.issparse(X):
            self.rank_of_zero = np.array([np.interp(0, *table) for table in self.tables])

    def __call__(self, X: Any) -> Any:
        if self.rank_of_zero is not None:
            return self._keeping_zeros(sparse.csc_array(X), self.rank_of_zero)
        first = np.cos(np.pi * np.column_stack(self._ranks(X)))
        kept = self.is_expanded
        _, *others = self._coordinates(first[:, kept], X[:, kept], kept)
        return np.hstack([first * self.stretch, *others])

    def _coordinates(self, c: Array, values: Array, columns: Array) -> list[Array]:
        """All four, from c = cos(pi z), by the multiple-angle formulas."""
        standardised = (values - self.mean[columns]) / self.std[columns]
        return [c, c * c - 1 / 2, c * (4 / 3 * c * c - 1), 2 * np.tanh(standardised / 3)]

    def _ranks(self, X: Any) -> list[Array]:
        columns = zip(_stored_columns(X), self.tables, strict=True)
        return [np.interp(column, values, ranks) for column, (values, ranks) in columns]

    def _keeping_zeros(self, X: sparse.csc_array, rank_of_zero: Array) -> sparse.csr_array:
        """The same coordinates less those of a row of zeros, which changes no distance."""
        columns = np.arange(X.shape[1]).repeat(np.diff(X.indptr))  # of each stored value
        cosines = np.cos(np.pi * np.concatenate(self._ranks(X)))
        at_values = self._coordinates(cosines, X.data, columns)
        at_zero = self._coordinates(np.cos(np.pi * rank_of_zero)[columns], 0 * X.data, columns)
        first, *others = (
            sparse.csc_array((differences, X.indices, X.indptr), X.shape)
            for differences in np.subtract(at_values, at_zero)
        )
        first = first @ sparse.diags_array(self.stretch)
        return sparse.hstack([first, *(Z[:, self.is_expanded] for Z in others)], format="csr")


def _stored_columns(X: Any) -> list[Array]:
    """Each column's values, without the zeros that a sparse X leaves out."""
    if not sparse.issparse(X):
        return list(X.T)
    X = sparse.csc_array(X)
    return [X.data[start:end] for start, end in pairwise(X.indptr)]


def _rank_table(stored: Array, n_rows: int) -> tuple[Array, Array]:
    """Some of a column's values, ascending, and their ranks from 0 to 1. Ties take the mid-rank."""
    n_zeros = n_rows - len(stored)
    if n_zeros:
        stored = np.append(stored, 0.0)
    values, counts = np.unique(stored, return_counts=True)
    if n_zeros:
        counts[values == 0] += n_zeros - 1
    ranks = (counts.cumsum() - counts / 2) / n_rows
    if len(values) == 2:  # the same distance apart, however rare one of them is
        return values, np.array([0.0, 1.0])
    if len(values) <= N_KNOTS:
        return values, ranks
    knots = np.linspace(0, len(values) - 1, N_KNOTS).round().astype(int)
    if n_zeros:  # the rank jumps there
        knots = np.union1d(knots, np.flatnonzero(values == 0))
    return values[knots], ranks[knots]
