"""Labelling a vast pool quickly: a small model answers where it is sure, the full one elsewhere.

The learned kernel compares each row with thousands of others, in several views. Most rows lie far
from the boundary, and a few hundred RBF values are enough to tell their class.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib._support.sampling import evenly, sample
from tsvm_lib._support.threads import spans
from tsvm_lib.kernels import Expansion, Kernel, make_kernel
from tsvm_lib.kernels.expansion import MAX_BATCH_ROWS
from tsvm_lib.learned.blend import as_fitted
from tsvm_lib.learned.geometry import total_variance
from tsvm_lib.learned.views import View
from tsvm_lib.transduction.one_against_all import winners

N_SAMPLED_ROWS = 16_000  # three quarters teach the small model, and the others test it
N_LANDMARKS = 384
RIDGE = 1e-3
JITTER = 1e-6  # landmarks may be nearly equal
MAX_EXTRA_ERROR = 0.003  # that the full model's own probabilities expect of the cascade
MAX_LOST_SHARE = 0.1  # of any one class's rows, so that a rare class is not given up for speed
MAX_PASSED_ON = 0.6  # of the rows. Beyond that, the small model saves too little


@dataclass
class Cascade:
    """f is the `small` model's on a row's `view`, unless its margin is at most the `threshold`."""

    view: View
    small: Expansion
    threshold: float
    full: Expansion

    @property
    def kernel(self) -> Kernel:
        return self.full.kernel

    def __call__(self, X: Any) -> Array:
        batches = spans(X.shape[0], MAX_BATCH_ROWS)
        f = np.vstack([self.small(self.view(as_fitted(X[span], self.kernel))) for span in batches])
        if len(unsure := np.flatnonzero(margins(f) <= self.threshold)):
            f[unsure] = self.full(X[unsure])
        return f


def margins(f: Array) -> Array:
    """How far each row's winning machine is ahead."""
    if f.shape[1] == 1:
        return np.abs(f[:, 0])
    second, first = np.partition(f, -2, axis=1)[:, -2:].T
    return first - second


def distil(
    full: Expansion, views: list[View], X: Any, keys: Array, calibration: Callable[[Array], Array]
) -> Cascade | None:
    """The cascade, on one of these views, that passes on the fewest rows. None if all are poor."""
    rows = sample(np.arange(X.shape[0]), keys, N_SAMPLED_ROWS)
    X = X[rows[np.argsort(keys[rows], kind="stable")]]  # so that the rows' order cannot matter
    f, is_test = full(X), np.arange(len(rows)) % 4 == 0
    taught, tested = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    X, probabilities = as_fitted(X, full.kernel), calibration(f[tested])

    best, fewest = None, MAX_PASSED_ON
    for view in views:
        Z = view(X)
        small = _regression(Z[taught], f[taught])
        answers = small(Z[tested])
        threshold = _threshold(answers, probabilities)
        passed_on = float(np.mean(margins(answers) <= threshold))
        if passed_on < fewest:
            best, fewest = Cascade(view, small, threshold, full), passed_on
    return best


def _regression(Z: Any, f: Array) -> Expansion:
    """Kernel ridge regression on a few landmarks. It has no intercept, so it is unsure far away."""
    kernel = make_kernel("rbf", Z, gamma=1 / total_variance(Z))
    landmarks = Z[evenly(np.arange(Z.shape[0]), N_LANDMARKS)]
    K, penalty = kernel(Z, landmarks), RIDGE * kernel(landmarks)
    system = K.T @ K + penalty + JITTER * np.eye(len(penalty))
    coef = np.linalg.solve(system, K.T @ f)
    return Expansion(kernel, landmarks, coef, np.zeros(f.shape[1]))


def _threshold(answers: Array, probabilities: Array) -> float:
    """The least margin above which the small model's `answers` do little harm.

    probabilities : (n, n_classes), the full model's for the same rows.
    """
    order = np.argsort(-margins(answers), kind="stable")  # the surest first
    answers, probabilities = answers[order], probabilities[order]
    ours, theirs = winners(answers), probabilities.argmax(axis=1)
    extra_error = probabilities.max(axis=1) - probabilities[np.arange(len(ours)), ours]
    is_too_far = np.cumsum(extra_error) > MAX_EXTRA_ERROR * len(ours)
    for code in np.unique(theirs):
        is_lost = (theirs == code) & (ours != code)
        is_too_far |= np.cumsum(is_lost) > MAX_LOST_SHARE * np.sum(theirs == code)
    # The least sure hundredth always goes on, and with it any row that is far from all these.
    is_too_far[-(len(ours) // 100) - 1] = True
    return float(margins(answers)[np.argmax(is_too_far)])
