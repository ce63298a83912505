"""The vote of the unlabelled rows: the cluster assumption, as a preference for a clean split."""

import numpy as np
from scipy.special import expit

from tsvm_lib._support import Array
from tsvm_lib._support.linalg import TINY
from tsvm_lib.transduction.one_against_all import winners
from tsvm_lib.tuning.ridge import ridge_targets

# The log-odds that each term of the vote is worth.
SEPARATION_FACTOR = 5.0  # the larger, since its term varies only from about 0.6 to 1
ERROR_FACTOR = 2.0  # half the squared error makes a hypothesis four times as likely
LOG_OFFSET = 1e-3  # keeps the vote finite for a perfect fit

# The vote counts half when the held-out loss is so many nats, plus this share of a guess's loss.
LOSS_ALLOWANCE = 7.0  # so that one unlucky label cannot silence the pool
SHARE_OF_GUESS_LOSS = 0.6  # so that the allowance grows with the number of labels


def pool_vote(f: Array, row_shares: Array) -> float:
    """Log-odds for a hypothesis whose scores over the pool are f: it should find a gap there.

    f : (n, n_machines).
    row_shares : (n,), summing to 1.
    """
    n_classes = max(f.shape[1], 2)
    predicted = winners(f)
    class_shares = np.bincount(predicted, row_shares, minlength=n_classes)

    separation = _between_class_variance_ratio(f, row_shares, predicted, class_shares)
    # Scores that sit at the targets +-1 show that the gap agrees with the labels.
    squared_error = np.sum(row_shares @ (f - ridge_targets(predicted, n_classes)) ** 2)
    return float(SEPARATION_FACTOR * separation - ERROR_FACTOR * np.log(squared_error + LOG_OFFSET))


def _between_class_variance_ratio(
    f: Array, row_shares: Array, predicted: Array, class_shares: Array
) -> float:
    """sum_c share_c |mean_c - mean|^2 / variance: near 1 across a gap, 2/pi across a Gaussian."""
    centred = f - row_shares @ f
    class_sums = np.array(
        [np.bincount(predicted, row_shares * column, len(class_shares)) for column in centred.T]
    )
    between = np.sum(class_sums**2 / (class_shares + TINY))  # a class may be empty
    total = np.sum(row_shares @ centred**2)
    return between / (total + 1e-12)  # f may be constant


def vote_weight(loss: float, guess_loss: float) -> float:
    """How much the pool's vote counts, from 0 to 1: the kappa of chapter 8.

    If held-out labels are predicted little better than by guessing from the class shares, then the
    classes overlap, and a gap in the pool is not their boundary. A few labels cannot show that.
    Both losses are negative log-likelihoods, summed over the held-out labels.
    """
    return float(expit(LOSS_ALLOWANCE + SHARE_OF_GUESS_LOSS * guess_loss - loss))
