"""A machine for each pair of classes, trained on their rows alone. The machines then vote.

The order of the pairs, their signs and the votes are those of libsvm.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from tsvm_lib._support import Array
from tsvm_lib._support.threads import spans
from tsvm_lib.kernels import Expansion

MAX_PAIR_VALUES = 2**22  # held at once in a prediction, since 300 classes have 45,000 pairs


def pairs(codes: Array) -> Iterator[tuple[Array, Array]]:
    """The rows and signs of classes (0, 1), (0, 2), ..., (1, 2), ... The first of each is +1."""
    members = [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]
    for first, second in combinations(members, 2):
        yield np.concatenate([first, second]), np.repeat([1.0, -1.0], [len(first), len(second)])


def sparse_rows(entries: list[tuple[Array, Array]], n_columns: int) -> sparse.csr_array:
    """The matrix whose rows have these columns and values."""
    columns, values = (np.concatenate(part) for part in zip(*entries, strict=True))
    starts = np.cumsum([0] + [len(row) for row, _ in entries])
    return sparse.csr_array((values, columns, starts), shape=(len(entries), n_columns))


@dataclass
class Votes:
    """Each class's votes, plus a term within +-1/3 that grows with its machines' confidence.

    machines : one function for each pair.
    """

    machines: Expansion
    n_classes: int

    def __post_init__(self) -> None:
        # Row p of these marks the first, and the second, class of pair p.
        identity = sparse.eye_array(self.n_classes, format="csr")
        self.first, self.second = (identity[side] for side in np.triu_indices(self.n_classes, 1))

    def __call__(self, X: Any) -> Array:
        blocks = spans(X.shape[0], MAX_PAIR_VALUES // len(self.machines.intercept))
        return np.vstack([self._count(self.machines(X[block])) for block in blocks])

    def _count(self, f: Array) -> Array:
        votes = (f > 0) @ self.first + (f <= 0) @ self.second
        confidence = f @ self.first - f @ self.second
        return votes + confidence / (3 * (np.abs(confidence) + 1))


def most_voted(decision: Array) -> Array:
    """The code of the class with the most votes. A tie goes to the earliest."""
    return decision.round().argmax(axis=1)
