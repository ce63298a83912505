"""Hiding labels for an experiment, and cross-validating when most are hidden."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator, GroupKFold
from sklearn.utils.validation import check_consistent_length

from tsvm_lib._support import Array, labels


def hide_labels(
    y: Any, n_labels: int, seed: Any = 0, min_per_class: int = 2, stratified: bool = False
) -> Array:
    """A copy of y that keeps `n_labels` labels, drawn at random. The rest are missing.

    Numbers and booleans become floats with NaN, which scikit-learn's metrics can score. Text has
    None.

    Each class keeps at least `min_per_class`, if it has that many. The other labels are drawn
    without regard to class, as in real life, unless `stratified`. With the same seed and no
    stratifying, a larger budget keeps all the labels of a smaller one.
    """
    y = labels.as_labels(y)
    if labels.is_missing(y).any():
        raise ValueError("hide_labels needs every row's label, and y has missing values.")
    y = labels.native(y)
    order = np.random.default_rng(seed).permutation(len(y))
    _, codes, counts = np.unique(y[order], return_inverse=True, return_counts=True)
    rank = np.empty(len(y))  # each row's place in the queue of its class
    rank[np.argsort(codes, kind="stable")] = np.concatenate([np.arange(n) for n in counts])
    needed = rank < min_per_class
    if not isinstance(n_labels, Integral) or not needed.sum() <= n_labels <= len(y):
        raise ValueError(
            f"n_labels must be a whole number from {needed.sum()} ({min_per_class} for each of "
            f"{len(counts)} classes) to {len(y)} (all rows), not {n_labels!r}."
        )
    turn = (rank + 0.5) / counts[codes] if stratified else np.zeros(len(y))
    hidden = order[np.argsort(np.where(needed, -1, turn), kind="stable")[n_labels:]]
    numeric = y.dtype.kind in "biuf" and np.abs(y.astype(float)).max() < 2**53
    partial = y.astype(float if numeric else object)
    partial[hidden] = np.nan if numeric else None
    return partial


class PartlyLabeledKFold(BaseCrossValidator):
    """Stratified folds of the labelled rows. Every training set also holds the whole pool.

    A class with a single label is never held out, since no model could then predict it.
    `unlabeled` means what it does in `TSVM`. With `groups`, the labelled rows of a group are held
    out together, and the folds are not stratified.
    """

    def __init__(
        self, n_splits: int = 5, unlabeled: Any = "auto", random_state: int | None = 0
    ) -> None:
        self.n_splits = n_splits
        self.unlabeled = unlabeled
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def _iter_test_indices(
        self, X: Any = None, y: Any = None, groups: Any = None
    ) -> Iterator[Array]:
        y = labels.as_labels(y)
        check_consistent_length(X, y, groups)
        _, codes = labels.encode(
            y, ~labels.is_unlabeled(y, labels.settle_marker(y, self.unlabeled))
        )
        rows = np.random.default_rng(self.random_state).permutation(np.flatnonzero(codes >= 0))
        if groups is not None:
            yield from self._group_folds(rows, codes[rows], np.asarray(groups)[rows])
            return
        rows = rows[np.bincount(codes[rows])[codes[rows]] > 1]
        if not isinstance(self.n_splits, Integral) or not 2 <= self.n_splits <= len(rows):
            raise ValueError(
                f"n_splits must be a whole number from 2 to the number of labelled rows that can "
                f"be held out ({len(rows)}), not {self.n_splits!r}."
            )
        by_class = rows[np.argsort(codes[rows], kind="stable")]
        for fold in range(self.n_splits):  # dealt like cards, so each class spreads over the folds
            yield by_class[fold :: self.n_splits]

    def _group_folds(self, rows: Array, codes: Array, groups: Array) -> Iterator[Array]:
        """Whole groups, except those that hold all the labels of a class."""
        by_class = [np.unique(groups[codes == code]) for code in np.unique(codes)]
        is_free = ~np.isin(groups, [found[0] for found in by_class if len(found) == 1])
        rows, groups = rows[is_free], groups[is_free]
        for _, held_out in GroupKFold(self.n_splits).split(rows, groups=groups):
            yield rows[held_out]
