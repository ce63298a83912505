"""Three ways to measure the distance between rows, each fitted to the pool without its labels."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms
from sklearn.utils.sparsefuncs import mean_variance_axis

from tsvm_lib._support import Array

MOST_DISCRETE_VALUES = 5
MOST_DENSE_FEATURES = 512  # wider sparse rows, such as text, stay sparse in every view
MOST_BENT_ENTRIES = 2**23  # a larger X gets one cosine a rank, since three would triple its memory
KNOTS = 64  # of each column's table of ranks


def densified(X: Any) -> Any:
    """Narrow rows become dense, so that their format cannot change the model."""
    return X.toarray() if sparse.issparse(X) and X.shape[1] <= MOST_DENSE_FEATURES else X


@dataclass
class Given:
    def __call__(self, X: Any) -> Any:
        return X


class Ranked:
    """Each value's rank in its column: blind to units, skew and outliers.

    Three cosines of the rank stand for it, so that even a linear function can bend in each column.
    """

    def __init__(self, X: Any) -> None:
        self.tables = [_rank_table(column, X.shape[0]) for column in _stored_columns(X)]
        # Two values need only one coordinate, stretched to keep them as far apart.
        self.many = np.array([len(values) > 2 for values, _ in self.tables])
        self.many &= X.size <= MOST_BENT_ENTRIES
        first, last = (np.cos(np.pi * np.array([r[k] for _, r in self.tables])) for k in (0, -1))
        gaps = np.subtract(_cosines(first), _cosines(last))
        stretch = np.linalg.norm(gaps, axis=0) / np.maximum(gaps[0], 1e-300)
        self.stretch = np.where(self.many, 1, stretch)
        self.at_zero = None
        if sparse.issparse(X):
            self.at_zero = np.cos(np.pi * np.array([np.interp(0, *t) for t in self.tables]))

    def __call__(self, X: Any) -> Any:
        if self.at_zero is not None:
            return self._keeping_zeros(sparse.csc_array(X), self.at_zero)
        c = np.cos(np.pi * np.column_stack(self._ranks(X)))
        return np.hstack([c * self.stretch, *_cosines(c[:, self.many])[1:]])

    def _ranks(self, X: Any) -> list[Array]:
        columns = zip(_stored_columns(X), self.tables, strict=True)
        return [np.interp(column, *table) for column, table in columns]

    def _keeping_zeros(self, X: sparse.csc_array, at_zero: Array) -> sparse.csr_array:
        """The same coordinates less those of a row of zeros, which changes no distance."""
        c = np.cos(np.pi * np.concatenate(self._ranks(X)))
        changes = np.subtract(_cosines(c), _cosines(at_zero.repeat(np.diff(X.indptr))))
        first, *others = (sparse.csc_array((d, X.indices, X.indptr), X.shape) for d in changes)
        parts = [first @ sparse.diags_array(self.stretch), *(o[:, self.many] for o in others)]
        return sparse.hstack(parts, format="csr")


def _stored_columns(X: Any) -> list[Array]:
    """Each column's values, without the zeros that a sparse X leaves out."""
    if not sparse.issparse(X):
        return list(X.T)
    X = sparse.csc_array(X)
    return [X.data[start:end] for start, end in pairwise(X.indptr)]


def _rank_table(stored: Array, n_rows: int) -> tuple[Array, Array]:
    """Some of a column's values, and their ranks from 0 to 1."""
    if n_zeros := n_rows - len(stored):
        stored = np.append(stored, 0.0)
    values, counts = np.unique(stored, return_counts=True)
    counts[values == 0] += max(n_zeros - 1, 0)
    ranks = (counts.cumsum() - counts / 2) / n_rows
    if len(values) <= KNOTS:
        return values, ranks
    knots = np.linspace(0, len(values) - 1, KNOTS).round().astype(int)
    if n_zeros:  # the rank leaps there
        knots = np.union1d(knots, np.flatnonzero(values == 0))
    return values[knots], ranks[knots]


def _cosines(c: Array) -> list[Array]:
    """cos(k t) / k for k = 1, 2, 3, from c = cos t."""
    return [c, c * c - 1 / 2, c * (4 / 3 * c * c - 1)]


class Whitened:
    """Every direction given about the same variance, so that a faint one can decide the class.

    Sparse columns are only standardised, and so are columns that outnumber the rows, whose
    correlations cannot be estimated.
    """

    def __init__(self, X: Any) -> None:
        if sparse.issparse(X):
            mean, variance = mean_variance_axis(X, axis=0)
        else:
            mean, variance = X.mean(axis=0), X.var(axis=0)
        spread = np.sqrt(variance)
        constant = spread <= 1e-12 * np.abs(mean)
        scale = np.divide(1, spread, out=np.zeros(len(spread)), where=~constant)
        self.mean = None if sparse.issparse(X) else mean
        self.matrix = sparse.diags_array(scale, format="csr")
        if self.mean is not None and X.shape[1] < X.shape[0]:
            Z = (X - mean) * scale
            variances, axes = np.linalg.eigh(Z.T @ Z / len(Z))
            self.matrix = scale[:, None] * axes / np.sqrt(variances + 0.01)

    def __call__(self, X: Any) -> Any:
        if self.mean is None:
            return sparse.csr_array(X) @ self.matrix
        return np.ascontiguousarray((X - self.mean) @ self.matrix)


def make_views(X: Any) -> dict[str, Any]:
    if _is_normalised_text(X):
        return {"given": Given()}
    if not sparse.issparse(X):
        return {"given": Given(), "ranked": Ranked(X), "whitened": Whitened(X)}
    used = np.union1d(X.indices, [0])  # of millions of columns, most may be empty
    ranked, whitened = (SomeColumns(view(X[:, used]), used) for view in (Ranked, Whitened))
    return {"given": Given(), "ranked": ranked, "whitened": whitened}


def _is_normalised_text(X: Any) -> bool:
    """Wide rows of length 1 that are mostly zeros, as TF-IDF's are.

    Their columns have been weighed on purpose, and the other views would only inflate rare words.
    """
    n_values = X.nnz if sparse.issparse(X) else np.count_nonzero(X)
    if X.shape[1] <= MOST_DENSE_FEATURES or 2 * n_values > X.shape[0] * X.shape[1]:
        return False
    lengths = row_norms(X)
    return np.allclose(lengths[lengths > 0], 1, atol=0.01)  # files round their values


@dataclass
class SomeColumns:
    view: Any
    columns: Array

    def __call__(self, X: Array) -> Array:
        return self.view(X[:, self.columns])


def continuous_views(X: Any) -> dict[str, Any]:
    """The views again, without the discrete columns; none if those are absent or the main part.

    A category cuts a neighbour graph into islands, whether or not it bears on the class. With few
    labels, such islands pass for the classes' own clusters.
    """
    if sparse.issparse(X) or _is_normalised_text(X):
        return {}
    n_values = 1 + np.count_nonzero(np.diff(np.sort(X, axis=0), axis=0), axis=0)
    kept, variances = n_values > MOST_DISCRETE_VALUES, X.var(axis=0) * (n_values > 1)
    if not 0 < variances[~kept].sum() < variances[kept].sum():
        return {}
    return {name: SomeColumns(view, kept) for name, view in make_views(X[:, kept]).items()}
