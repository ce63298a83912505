"""The classes, weights and groups of the rows that a TSVM is fitted to."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tsvm_lib._support import Array


@dataclass
class Rows:
    """What is known of n rows besides their features. Arrays are (n,).

    codes : each row's class, or -1 in the pool.
    groups : the user's, with -1 for a row that is in none.
    class_weight : (n_classes,), if there is one. The labelled rows' `weight` includes it.
    """

    codes: Array
    weight: Array
    groups: Array
    class_weight: Array | None = None

    def __getitem__(self, rows: Array) -> "Rows":
        return Rows(self.codes[rows], self.weight[rows], self.groups[rows], self.class_weight)

    def by_row(self, by_class: Array) -> Array:
        """(n,): each labelled row's class's value, and 1 in the pool."""
        return np.where(self.codes >= 0, by_class[self.codes], 1)


def group_codes(groups: Any, n_rows: int) -> Array:
    """(n_rows,): the user's groups as numbers from 0, and -1 where the group is missing."""
    values = np.asarray(groups, dtype=object)
    if values.shape != (n_rows,):
        raise ValueError(
            f"groups has shape {values.shape}, but needs one value for each of the {n_rows} rows. "
            "Use None for a row that is in no group."
        )
    return pd.factorize(values)[0]
