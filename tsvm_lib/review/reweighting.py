"""Labels that were chosen for being hard give a false picture of the table. Weights mend it.

They crowd along the boundary, and their class shares are not the pool's. A TSVM would take that for
label shift, and move the boundary to make up for it. Only the features and the labels decide
whether to reweight, so the same table always gives the same model.
"""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import pairwise_distances_argmin

from tsvm_lib._support import Array
from tsvm_lib._support.sampling import projection, sample
from tsvm_lib.review.selection import choose_rows
from tsvm_lib.tuning.calibration import calibrate

# In standard errors. Held-out scores run a little low, so random labels reach -3 now and then.
MAX_RANK_SCORE = -4.0
MAX_RANK_SCORE_UNDER_SHIFT = -1.5  # following a false shift does far more harm than the weights
N_LEADING_ROWS = 10  # of the first batch
MAX_CHANCE = 1e-3  # that random labels would include so many of the rows asked for
MAX_POOL_ROWS = 20_000  # enough to count how many rows each label stands for


def labels_seem_chosen(model: Any) -> bool:
    """Whether the model is less sure of held-out labelled rows than of the pool's, by a rank test.

    Each is compared with the pool's rows of the same predicted class, so that label shift, which
    changes only the classes' shares, does not count.
    """
    findings = model._diagnostics.findings
    evidence = findings.chosen.evidence
    calibration = calibrate(evidence)
    held_out, pool = calibration(evidence.held_out), calibration(evidence.pool_scores)
    pool_classes, ranks = pool.argmax(axis=1), []
    for p in held_out:
        if len(alike := pool[pool_classes == p.argmax(), p.argmax()]):
            ranks.append(np.mean(np.sign(p.max() - alike)))
    if not ranks:
        return False
    # Under random labels, each rank is uniform from -1 to 1, with variance 1/3.
    score = np.mean(ranks) / np.sqrt((1 / len(ranks) + 1 / len(pool)) / 3)
    is_shifted = np.any(findings.label_shift.ratios != 1)
    return bool(score < (MAX_RANK_SCORE_UNDER_SHIFT if is_shifted else MAX_RANK_SCORE))


def labels_follow_marks(X: Any, is_labeled: Array, queue: Array) -> bool:
    """Whether the rows that a first batch or the checks ask for are labelled, beyond all chance.

    On a noisy table every row is hard, so the rank test may miss that the labels were chosen.
    queue : all the rows that have features, in the order of the checks.
    """
    first_batch = choose_rows(X, queue[:0], np.sort(queue), N_LEADING_ROWS)
    n_in_a_row = max(np.cumprod(is_labeled[rows]).sum() for rows in (first_batch, queue))
    return bool(is_labeled[queue].mean() ** n_in_a_row < MAX_CHANCE)


def refit_with_weights(model: Any, X: Any, y: Array, groups: Any) -> Any:
    """The same TSVM, where a label counts for more if it is the nearest one to many rows."""
    known = model._diagnostics.known
    labeled = np.flatnonzero(known.codes >= 0)
    sizes = cell_sizes(X, labeled, np.flatnonzero((known.codes < 0) & (known.weight > 0)))
    weight = (known.weight > 0).astype(float)
    weight[labeled] = np.sqrt(sizes) / np.sqrt(sizes).mean()  # the sizes themselves are too noisy
    shares = np.bincount(known.codes[labeled], sizes) / sizes.sum()
    return clone(model).set_params(class_prior=shares, balance=False).fit(X, y, weight, groups)


def cell_sizes(X: Any, labeled: Array, pool: Array) -> Array:
    """For each labelled row, 1 + the number of the pool's rows to which it is the nearest."""
    if not len(pool):
        return np.ones(len(labeled))
    keys = projection(X)
    rows = sample(pool, keys, MAX_POOL_ROWS)
    _, first, of_label, n_copies = np.unique(
        keys[labeled], return_index=True, return_inverse=True, return_counts=True
    )
    counts = np.bincount(
        pairwise_distances_argmin(X[rows], X[labeled[first]]), minlength=len(first)
    )
    return 1 + (counts / n_copies)[of_label] * len(pool) / len(rows)  # copies share their rows
