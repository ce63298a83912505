"""The labelled rows, made ready to be held out one at a time."""

from dataclasses import dataclass

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.tuning.ridge import ridge_targets

COPY_TOLERANCE = 1e-12  # a smaller squared distance, relative to k(x, x), is rounding


@dataclass
class LabeledRows:
    """The distinct labelled rows. Arrays are (n_distinct,), but for the targets.

    rows, columns : where they stand in a matrix K(rows, labelled rows).
    targets : (n_distinct, n_machines), each +1 or -1.
    sample_weight : summed over a row's copies, and then divided by `mean_weight`.
    is_held_out : False for a class's only row, which cannot be predicted without itself.
    """

    rows: Array
    columns: Array
    codes: Array
    targets: Array
    sample_weight: Array
    is_held_out: Array
    mean_weight: float
    n_classes: int

    @property
    def held_out_codes(self) -> Array:
        return self.codes[self.is_held_out]

    @property
    def held_out_weight(self) -> Array:
        return self.sample_weight[self.is_held_out]

    @property
    def class_counts(self) -> Array:
        return np.bincount(self.codes, self.sample_weight)

    @property
    def guess_loss(self) -> float:
        """The held-out labels' negative log-likelihood, if the class shares are the guess."""
        class_shares = self.class_counts / self.class_counts.sum()
        return -self.held_out_weight @ np.log(class_shares)[self.held_out_codes]


def distinct_labeled_rows(K: Array, codes: Array, sample_weight: Array) -> LabeledRows:
    """Merge the copies of each labelled row, since a copy would give a held-out label away.

    K is (n, n_labelled). codes and sample_weight are (n,), with code -1 for the pool.
    """
    labeled = np.flatnonzero(codes >= 0)
    first_copy = _first_copies(K[labeled], codes[labeled])
    columns, merged_into = np.unique(first_copy, return_inverse=True)
    merged_weight = np.bincount(merged_into, sample_weight[labeled])
    rows = labeled[columns]
    n_classes = codes.max() + 1
    rows_per_class = np.bincount(codes[rows])
    return LabeledRows(
        rows=rows,
        columns=columns,
        codes=codes[rows],
        targets=ridge_targets(codes[rows], n_classes),
        sample_weight=merged_weight / merged_weight.mean(),
        is_held_out=rows_per_class[codes[rows]] > 1,
        mean_weight=merged_weight.mean(),
        n_classes=n_classes,
    )


def _first_copies(K: Array, codes: Array) -> Array:
    """(n,): for each row of K (n, n), the first with its class and its place in feature space."""
    diagonal = K.diagonal()
    squared_distances = diagonal[:, None] + diagonal - 2 * K
    same_place = np.abs(squared_distances) <= COPY_TOLERANCE * np.abs(diagonal)
    same_class = codes[:, None] == codes
    return np.argmax(same_place & same_class, axis=1)
