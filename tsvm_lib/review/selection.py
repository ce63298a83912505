"""The rows to label next: the model is unsure of them, and they are unlike each other.

Each unlabelled row would like a labelled row nearby, and the more so the less sure the model is of
it. So we choose rows one by one, to lower

    sum over the rows j of  weight_j * (squared distance from j to its nearest labelled row).

This is the greedy start of k-medoids, with the labelled rows as fixed centres. A cluster that has
no label adds much to the sum, so a class that has not been seen is sought too.
"""

from typing import Any

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from tsvm_lib._support import Array
from tsvm_lib._support.linalg import TINY
from tsvm_lib._support.sampling import projection, sample
from tsvm_lib.kernels import Kernel

MAX_ROWS = 2000  # of the pool, and of the labelled rows: time and memory are quadratic in them
MAX_DIVERSE = 500  # after so many, all regions have their rows, and the least sure follow
UNSURE_SHARE = 0.1  # a row's weight falls by a factor of e with each such share of less sure rows
MIN_WEIGHT = 0.01  # the model is often sure of a class that it has never seen, and wrong


def choose_rows(
    X: Any,
    labeled: Array,
    pool: Array,
    count: int,
    margins: Array | None = None,
    kernel: Kernel | None = None,
) -> Array:
    """At most `count` distinct rows of the pool, the most useful first.

    labeled, pool : numbers of rows of X.
    margins : (n,), each row's largest class probability less its second, if there is a model.
    kernel : that model's.
    """
    if count <= 0 or not len(pool):
        return pool[:0]
    keys = projection(X)  # equal rows get equal keys
    weight = np.zeros(X.shape[0])
    weight[pool] = 1 if margins is None else uncertainty_weights(margins[pool])

    rows = sample(pool, keys, MAX_ROWS)
    _, first, of_row = np.unique(keys[rows], return_index=True, return_inverse=True)
    candidates, total_weight = rows[first], np.bincount(of_row, weight[rows])  # over a row's copies
    distances = squared_distances(X[np.r_[candidates, sample(labeled, keys, MAX_ROWS)]], kernel)
    among, to_labeled = np.hsplit(distances[: len(candidates)], [len(candidates)])
    nearest = to_labeled.min(axis=1) if len(labeled) else among.max(axis=1)
    chosen = candidates[greedy_medoids(among, nearest, total_weight, min(count, MAX_DIVERSE))]

    distinct = pool[np.unique(keys[pool], return_index=True)[1]]
    others = distinct[~np.isin(keys[distinct], keys[chosen])]
    return np.r_[chosen, others[np.argsort(-weight[others], kind="stable")]][:count]


def squared_distances(X: Any, kernel: Kernel | None) -> Array:
    """The sum of those between the rows and those in the kernel's feature space, each of mean 1.

    The kernel knows what tells the known classes apart, and the rows keep what it overlooks.
    """
    parts = [euclidean_distances(X, squared=True)]
    if kernel is not None:
        K = kernel(X)
        parts.append(K.diagonal()[:, None] + K.diagonal() - 2 * K)
    return np.sum([part / max(part.mean(), TINY) for part in parts], axis=0)


def uncertainty_weights(margins: Array) -> Array:
    """By rank, since few labels put the probabilities in order better than they tell their size."""
    less_sure_share = np.searchsorted(np.sort(margins), margins) / len(margins)
    return np.exp(-less_sure_share / UNSURE_SHARE) + MIN_WEIGHT


def greedy_medoids(distances: Array, nearest: Array, weight: Array, count: int) -> list[int]:
    """The rows that, one after another, most lower weight @ nearest.

    distances : (n, n), among the rows.
    nearest, weight : (n,), each row's distance to its nearest centre so far, and its weight.
    """

    def savings(rows: Array | slice, nearest: Array) -> Array:
        """(n,): what these rows would save together, if each row in turn became a centre."""
        return weight[rows] @ np.maximum(nearest[rows, None] - distances[rows], 0)

    saving, chosen = savings(slice(None), nearest), []
    for _ in range(min(count, len(nearest))):
        best = int(np.argmax(saving))
        chosen.append(best)
        # Only the rows that come nearer to a centre change the savings.
        moved = np.flatnonzero(distances[best] < nearest)
        updated = np.minimum(nearest, distances[best])
        saving += savings(moved, updated) - savings(moved, nearest)
        saving[best], nearest = -np.inf, updated
    return chosen
