"""From decision values to probabilities: p = softmax(slope * f), which is temperature scaling."""

import numpy as np
from scipy.special import softmax

from tsvm_lib._support import Array
from tsvm_lib.tuning.evidence import TEMPERING, Evidence

LABEL_NOISE = 0.03  # the share of labels drawn at random, so that no one mistake costs too much
SLOPE_GRID = np.geomspace(0.2, 20, 60)  # from nearly a guess to nearly certain, at f = 1
# A log-normal prior on the slope, which is all there is to go by with one label a class.
# At its median, a row on the margin of two classes has probability 0.93.
PRIOR_MEDIAN_SLOPE = 1.3
PRIOR_LOG_STD = 0.7  # a factor of two either way
MIN_STD = 1e-9  # scores that vary less are constant but for rounding


def probabilities(scores: Array) -> Array:
    """The softmax, from (..., n_machines) to (..., n_classes)."""
    if scores.shape[-1] == 1:  # with one machine, the two classes score -f and f
        scores = np.concatenate([-scores, scores], axis=-1)
    return softmax(scores, axis=-1) if scores.size else scores


def log_likelihood(scores: Array, codes: Array) -> Array:
    """Each label's log-probability (..., n), for scores (..., n, n_machines) and codes (n,)."""
    p = probabilities(scores)
    n_classes = p.shape[-1]
    p_true = p[..., np.arange(len(codes)), codes]
    return np.log((1 - LABEL_NOISE) * p_true + LABEL_NOISE / n_classes)


def score_std(scores: Array, row_shares: Array) -> float:
    """The standard deviation of scores (n, n_machines), under row_shares (n,) that sum to 1."""
    centred = scores - row_shares @ scores
    variances = row_shares @ centred**2
    return float(np.sqrt(variances.mean()))


def slope(evidence: Evidence, pool_scores: Array, sample_weight: Array) -> float:
    """The factor from a model's decision values to log-probabilities.

    pool_scores (n_pool, n_machines) and sample_weight (n_pool,) are the model's, on the pool.
    """
    scaled_scores = SLOPE_GRID[:, None, None] * evidence.held_out
    fit = log_likelihood(scaled_scores, evidence.codes).sum(axis=1)
    log_prior = -0.5 * (np.log(SLOPE_GRID / PRIOR_MEDIAN_SLOPE) / PRIOR_LOG_STD) ** 2
    posterior = softmax(TEMPERING * fit + log_prior)
    ridge_slope = float(np.exp(posterior @ np.log(SLOPE_GRID)))

    # The held-out scores are ridge regression's, and the model's may be on another scale.
    model_std = score_std(pool_scores, sample_weight / sample_weight.sum())
    if min(model_std, evidence.pool_std) > MIN_STD:
        return ridge_slope * (evidence.pool_std / model_std)
    return ridge_slope
