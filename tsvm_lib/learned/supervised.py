"""Coordinates that the labels help to choose: thresholds on relevant columns, and class means.

Each step is fitted to the coordinates Z (n, n_coordinates) of all the anchors and to the `Labels`
of a few. It returns a function from any rows' coordinates to their new ones.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.utils.extmath import safe_sparse_dot

from tsvm_lib._support import Array
from tsvm_lib._support.linalg import TINY, unit_rows
from tsvm_lib.learned.geometry import total_variance

RELEVANCE_RIDGE = 3.0  # for coordinates of total variance 1: large, since the labels are few
N_REWEIGHTINGS = 4  # more would leave too few columns, chosen by luck
N_THRESHOLDS = 256  # over all columns
N_EM_STEPS = 8  # the means hardly move after that
SHARPNESS = 10.0  # from standardised similarities to log-probabilities: most rows take one class
UNLABELED_WEIGHT = 3.0  # of all the anchors in a class mean, over that of all the labels


@dataclass
class Labels:
    """rows, weight : (n_labels,), the labelled anchors and their sample weights.
    one_hot : (n_labels, n_classes), 1 at each row's class.
    """

    rows: Array
    one_hot: Array
    weight: Array

    def __getitem__(self, kept: Array) -> "Labels":
        return Labels(self.rows[kept], self.one_hot[kept], self.weight[kept])


def column_relevance(Z: Any, labels: Labels, column_of: Array) -> Array:
    """(n_columns,), with mean 1. `column_of` (n_coordinates,) says which column each came from.

    Ridge regression predicts the labels from the columns, each scaled by the root of its relevance.
    A column's new relevance is the length of its part of w. Repeated to the end, this would be the
    group lasso, which keeps few columns.
    """
    rows = Z[labels.rows] / np.sqrt(total_variance(Z))
    ridge = np.diag(RELEVANCE_RIDGE / labels.weight)
    n_labels = len(labels.rows)
    relevance = np.ones(column_of.max() + 1)
    for _ in range(N_REWEIGHTINGS):
        scaled = _times(rows, relevance[column_of])
        K = safe_sparse_dot(scaled, rows.T, dense_output=True)
        # With an intercept b, (K + ridge) a + b = y, and the coefficients a sum to 0.
        system = np.block([[K + ridge, np.ones((n_labels, 1))], [np.ones(n_labels), 0]])
        a = np.linalg.solve(system, np.pad(labels.one_hot, ((0, 1), (0, 0))))[:-1]
        w = scaled.T @ a
        relevance = np.sqrt(np.bincount(column_of, np.sum(w**2, axis=1)) + TINY)
        relevance /= relevance.mean()
    return relevance


class Thresholds:
    """Answers, 0 or 1, to the questions of a decision tree: is this column above that value?

    Columns get thresholds in proportion to their relevance, at evenly spaced quantiles. The squared
    distance of two rows is the number of thresholds that part them. Coordinate j of Z must rise or
    fall with column j.
    """

    def __init__(self, Z: Any, labels: Labels, column_of: Array) -> None:
        shares = column_relevance(Z, labels, column_of)
        ends = np.cumsum(shares / shares.sum())
        self.columns = np.searchsorted(ends, _midpoints(N_THRESHOLDS))
        used, counts = np.unique(self.columns, return_counts=True)
        columns = zip(_dense(Z[:, used]).T, counts, strict=True)
        self.thresholds = np.concatenate([_cuts(values, count) for values, count in columns])

    def __call__(self, Z: Any) -> Array:
        return (_dense(Z[:, self.columns]) > self.thresholds).astype(float, order="C")


class ClassMeans:
    """The cosine of each row with each class's mean, both measured from the mean of all rows.

    Few labels give poor means, so expectation-maximisation improves them: the classes compete for
    every anchor, and each mean moves towards the anchors that it wins.
    """

    def __init__(self, Z: Array, labels: Labels, column_of: Array) -> None:
        self.centre = Z.mean(axis=0)
        directions = unit_rows(Z - self.centre)
        from_labels = (labels.one_hot.T * labels.weight) @ directions[labels.rows]
        anchor_weight = UNLABELED_WEIGHT * labels.weight.sum() / len(Z)
        self.means = unit_rows(from_labels)
        directions = directions.astype(np.float32)  # twice as fast
        for _ in range(N_EM_STEPS):
            cosines = self.means.astype(np.float32) @ directions.T  # (n_classes, n)
            cosines -= cosines.mean(axis=0)
            spread = float(np.sqrt(cosines.var(axis=1).sum())) or 1.0
            memberships = softmax(SHARPNESS / spread * cosines, axis=0)
            self.means = unit_rows(from_labels + anchor_weight * (memberships @ directions))

    def __call__(self, Z: Array) -> Array:
        return unit_rows(Z - self.centre) @ self.means.T


Step = Callable[[Any], Any]
STEPS: dict[str, Callable[[Any, Labels, Array], Step]] = {
    "thresholds": Thresholds,
    "class means": ClassMeans,
}


def _cuts(values: Array, count: int) -> Array:
    """`count` thresholds at evenly spaced quantiles, each halfway between two distinct values."""
    distinct, n_copies = np.unique(values, return_counts=True)
    if len(distinct) == 1:
        return np.full(count, np.inf)
    share_below = np.cumsum(n_copies)[:-1] / len(values)
    gaps = np.interp(_midpoints(count), share_below, np.arange(len(share_below))).round()
    return (distinct[:-1] + np.diff(distinct) / 2)[gaps.astype(int)]


def _midpoints(count: int) -> Array:
    """The middles of `count` equal parts of the interval from 0 to 1."""
    return (np.arange(count) + 0.5) / count


def _times(Z: Any, factors: Array) -> Any:
    """Each column of Z times its factor."""
    return Z @ sparse.diags_array(factors) if sparse.issparse(Z) else Z * factors


def _dense(Z: Any) -> Array:
    return Z.toarray() if sparse.issparse(Z) else Z
