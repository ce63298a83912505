"""How accurate are the predictions, when most labels were chosen for being hard?

Chosen rows are no fair sample, so a few random rows are labelled too. The table is the only
memory, so "random" has to be found again in each round: the rows stand in a queue, in the order of
a hash of their cells, and the random sample is the front of that queue.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, log_expit, logit, ndtri, softmax
from scipy.stats import binomtest

from tsvm_lib._support import Array
from tsvm_lib.review.held_out import HeldOut
from tsvm_lib.tuning.accuracy import Accuracy
from tsvm_lib.tuning.gain import CONFIDENCE, EFFECTIVE_SHARE

MIN_ANSWERED = 0.8  # of the front of the queue, so that a row that nobody can label may be skipped
# In log-odds: how far the confidence may be from the truth, and a chosen row from a random one.
MISCALIBRATION_STD = 1.5
SELECTION_BIAS_STD = 1.0
GRID = np.linspace(-4, 4, 101)  # of each, in standard deviations
N_QUANTILES = 500  # of the confidence, which stand for the whole pool


def random_sample(queue: Array, is_labeled: Array) -> Array:
    """The labelled rows in the longest front of the queue that has been nearly all answered."""
    answered = is_labeled[queue]
    shares = np.cumsum(answered) / np.arange(1, len(queue) + 1)
    length = np.flatnonzero(shares >= MIN_ANSWERED).max(initial=-1) + 1
    return queue[:length][answered[:length]]


def accuracy_after_choosing(
    held_out: HeldOut, is_random: Array, confidence: Array, lone_is_random: Sequence[bool] = ()
) -> Accuracy:
    """The expected accuracy on the rows that have this `confidence`, with a 90% interval.

    The log-odds that a prediction is right are taken to be

        logit(confidence) + a + (b if its row was chosen, and 0 if it is random).

    The held-out labels give a posterior for a and b, and the pool's rows have b = 0. Chosen labels
    tell only a + b, so the interval stays wide until random ones arrive.

    is_random : for each held-out label.
    lone_is_random : for each label that is alone in its class. Without it, its row would be
        predicted wrongly, so it counts as a mistake. That allows for the classes not yet seen.
    """
    a, b = MISCALIBRATION_STD * GRID[:, None], SELECTION_BIAS_STD * GRID
    log_posterior = -(GRID[:, None] ** 2 + GRID**2) / 2
    signs = np.where(held_out.is_right, 1, -1)
    log_odds = logit(held_out.probabilities.max(axis=1))
    weight = EFFECTIVE_SHARE * held_out.weight
    for i in np.flatnonzero(weight):
        shifted = log_odds[i] + a + (0 if is_random[i] else b)
        log_posterior = log_posterior + weight[i] * log_expit(signs[i] * shifted)
    for is_drawn in lone_is_random:
        shifted = logit(np.median(confidence)) + a + (0 if is_drawn else b)
        log_posterior = log_posterior + EFFECTIVE_SHARE * log_expit(-shifted)
    posterior = softmax(log_posterior).sum(axis=1)

    typical = np.quantile(confidence, (np.arange(N_QUANTILES) + 0.5) / N_QUANTILES)
    accuracies = expit(logit(typical) + a).mean(axis=1)  # rising with a
    tail = (1 - CONFIDENCE) / 2
    low, high = np.interp([tail, 1 - tail], np.cumsum(posterior) - posterior / 2, accuracies)
    estimate = float(posterior @ accuracies)
    luck = ndtri(1 - tail) * np.sqrt(estimate * (1 - estimate) / len(confidence))  # of a small pool
    below, above = np.hypot([estimate - low, high - estimate], luck).tolist()
    may_be_perfect = (
        held_out.is_right[is_random].all() and is_random.any() and not any(lone_is_random)
    )
    high = 1.0 if may_be_perfect else min(estimate + above, 1.0)
    return Accuracy(estimate, max(estimate - below, 0.0), high)


def measured_accuracy(is_right: Array) -> Accuracy:
    """The share of right predictions in a random sample, with Clopper and Pearson's interval."""
    interval = binomtest(int(is_right.sum()), len(is_right)).proportion_ci(CONFIDENCE)
    return Accuracy(float(is_right.mean()), float(interval.low), float(interval.high))
