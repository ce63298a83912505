"""Label shift: a class may be far rarer in the pool than among the labelled rows, or absent.

If both come from one population, a classifier calls a pool row "class c" as often as it does a
held-out labelled row. That holds however poor the classifier is, so it makes a test.
"""

from statistics import median_low

import numpy as np
from scipy.special import betaincinv

from tsvm_lib.kernels import Array

SIGNIFICANCE = 0.1  # lenient, since a missed shift costs far more than a false alarm
MAX_RATIO = 0.5  # a milder shift does no harm, and is mostly the luck of the draw


def share_ratios(pool_shares: Array, n_right: Array, n_labels: float) -> Array:
    """Each class's share of the pool over its share of the labels; 1 unless clearly far below 1.

    pool_shares : (n_classes,), how a classifier divides the pool.
    n_right : (n_classes,), the held-out labels that it predicts. Wrong predictions do not count,
        because leaving a row out tilts the classifier towards the other classes.
    """
    ratios = np.ones(len(n_right))
    for code in np.flatnonzero(n_right):
        count, share = n_right[code], pool_shares[code]
        lower_bound = betaincinv(count, n_labels - count + 1, SIGNIFICANCE)  # Clopper and Pearson's
        ratio = share / (count / n_labels)
        if share < lower_bound and ratio < MAX_RATIO:
            ratios[code] = ratio
    return ratios


def typical_ratio(ratios: Array) -> float:
    """The lower median: below 1 only if the pool is short of at least half of the classes."""
    return float(median_low(ratios))
