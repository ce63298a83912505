"""Label shift: a class may be far rarer in the pool than among the labelled rows, or absent.

If both come from one population, a classifier calls a pool row "class c" as often as it does a
held-out labelled row. That holds however poor the classifier is, so it makes a test. With too few
labels to hold any out, a class still shows itself absent if its labelled rows lie outside the pool.
"""

from statistics import median_low

import numpy as np
from scipy.special import betaincinv

from tsvm_lib._support import Array
from tsvm_lib._support.sampling import sample
from tsvm_lib.kernels import Kernel, Points

SIGNIFICANCE = 0.1  # lenient, since a missed shift costs far more than a false alarm
MAX_RATIO = 0.5  # a milder shift does no harm, and is mostly the luck of the draw
N_REFERENCE_ROWS = 200  # a row like the pool's lies outside them all once in 201 times
OUTLIER_SHARE = 0.05  # and two rows both lie in this outer share once in 400 times
TIE_TOLERANCE = 1e-9  # rounding must not make an outlier of a row at the very threshold


def share_ratios(pool_shares: Array, n_right: Array, n_labels: float) -> Array:
    """Each class's share of the pool over its share of the labels; 1 unless clearly far below 1.

    pool_shares : (n_classes,), how a classifier divides the pool.
    n_right : (n_classes,), the held-out labels that it predicts. Wrong predictions do not count,
        because leaving a row out tilts the classifier towards the other classes.
    n_labels : the number of labelled rows, of all classes.
    """
    ratios = np.ones(len(n_right))
    for code in np.flatnonzero(n_right):
        count, share = n_right[code], pool_shares[code]
        lower_bound = betaincinv(count, n_labels - count + 1, SIGNIFICANCE)  # Clopper and Pearson's
        ratio = share / (count / n_labels)
        if share < lower_bound and ratio < MAX_RATIO:
            ratios[code] = ratio
    return ratios


def absent_classes(rbf: Kernel, points: Points, codes: Array, keys: Array) -> Array:
    """(n_classes,): whether each labelled row of a class is an outlier of the pool.

    An outlier is further from its nearest pool row than the pool's own rows are from theirs.
    The RBF kernel measures that: the nearest row is the one with the largest value.

    codes, keys : (n,), each point's class or -1, and its key for `sample`.
    """
    pool = np.flatnonzero(codes < 0)
    labeled = np.flatnonzero(codes >= 0)
    classes = codes[labeled]

    reference = sample(pool, keys, N_REFERENCE_ROWS)
    among_pool = rbf.matrix(points[reference], points[pool])
    among_pool[np.arange(len(reference)), np.searchsorted(pool, reference)] = 0  # not itself
    reference_similarity = among_pool.max(axis=1)
    labeled_similarity = rbf.matrix(points[labeled], points[pool]).max(axis=1)

    # Several rows need not lie as far out as a single one, to be as unlikely by chance.
    quantiles = np.where(np.bincount(classes) > 1, OUTLIER_SHARE, 0)
    thresholds = np.quantile(reference_similarity, quantiles) * (1 - TIE_TOLERANCE)
    is_inside = labeled_similarity >= thresholds[classes]
    n_inside = np.bincount(classes, is_inside)
    # If every class lies outside, the rows have moved, and that says nothing of the classes.
    return (n_inside == 0) & n_inside.any()


def typical_ratio(ratios: Array) -> float:
    """The lower median: below 1 only if the pool is short of at least half of the classes."""
    return float(median_low(ratios))
