"""From decision values to probabilities: p = (1 - noise) softmax(slope * f) + noise / n_classes.

The slope is temperature scaling. The noise is the share of rows whose label f cannot tell, however
large f is. Few labels cannot show it to be small, so they never give a confidence near 1.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from tsvm_lib._support import Array
from tsvm_lib.tuning.evidence import TEMPERING, Evidence

SLOPE_GRID = np.geomspace(0.2, 100, 50)  # from nearly a guess to certain, at f = 1
NOISE_GRID = np.geomspace(0.002, 0.6, 9)
# The priors, which are all there is to go by with one label a class. The slope's is log-normal.
# At its median, a row with f = 1 for its class and -1 for the others has these odds of being right.
PRIOR_ODDS_AT_MARGIN = 15
PRIOR_LOG_STD = 0.5  # a factor of 1.6 either way
PRIOR_CLEAN_LABELS = 5  # the noise's prior is as if so many labels had been predicted
MIN_RANGE = 1e-6  # if the slope changes the confidence less, the scores are 0 but for rounding


@dataclass(frozen=True)
class Calibration:
    slope: float
    noise: float

    def __call__(self, scores: Array) -> Array:
        """Probabilities (n, n_classes), from scores (n, n_machines)."""
        p = probabilities(self.slope * scores)
        return (1 - self.noise) * p + self.noise / p.shape[-1]


def probabilities(scores: Array) -> Array:
    """The softmax, from (..., n_machines) to (..., n_classes)."""
    if scores.shape[-1] == 1:  # with one machine, the two classes score -f and f
        scores = np.concatenate([-scores, scores], axis=-1)
    return softmax(scores, axis=-1) if scores.size else scores


def log_likelihood(scores: Array, codes: Array, noise: Array | float) -> Array:
    """Each label's log-probability (..., n), for scores (..., n, n_machines) and codes (n,)."""
    p = probabilities(scores)
    n_classes = p.shape[-1]
    p_true = p[..., np.arange(len(codes)), codes]
    return np.log((1 - noise) * p_true + noise / n_classes)


def calibrate(evidence: Evidence) -> Calibration:
    """The posterior means of the noise and of the slope's logarithm, for the evidence's scores."""
    labels = evidence.labels
    scaled_scores = SLOPE_GRID[:, None, None] * evidence.held_out
    terms = log_likelihood(scaled_scores, labels.held_out_codes, NOISE_GRID[:, None, None])
    fit = terms @ labels.held_out_weight  # (n_noises, n_slopes)

    median_slope = np.log(PRIOR_ODDS_AT_MARGIN * (labels.n_classes - 1)) / 2
    slope_prior = -0.5 * (np.log(SLOPE_GRID / median_slope) / PRIOR_LOG_STD) ** 2
    # The first term is the width of a cell of the geometric grid.
    noise_prior = np.log(NOISE_GRID) + PRIOR_CLEAN_LABELS * np.log(1 - NOISE_GRID)
    posterior = softmax(TEMPERING * fit + slope_prior + noise_prior[:, None])
    return Calibration(
        slope=float(np.exp(posterior.sum(axis=0) @ np.log(SLOPE_GRID))),
        noise=float(posterior.sum(axis=1) @ NOISE_GRID),
    )


def calibrate_model(evidence: Evidence, pool_scores: Array) -> Calibration:
    """The same for a model, whose scores are on another scale than ridge regression's.

    Its slope makes it as confident on average, over the same pool rows (n_pool, n_machines).
    """
    calibration = calibrate(evidence)
    if not len(pool_scores):
        return calibration

    def confidence(scores: Array) -> float:
        return evidence.pool_row_shares @ probabilities(scores).max(axis=1)

    wanted = confidence(calibration.slope * evidence.pool_scores)
    confidences = [confidence(slope * pool_scores) for slope in SLOPE_GRID]
    if confidences[-1] - confidences[0] < MIN_RANGE:
        return calibration
    return replace(calibration, slope=float(np.interp(wanted, confidences, SLOPE_GRID)))


def expected_labels(evidence: Evidence) -> Array:
    """(n, n_classes), from -1 to 1: each class against its strongest rival for the same row.

    For their probabilities p and r it is (p - r) / (p + r), so only a row's likeliest class is
    above 0. The labelled rows get 0.
    """
    p = calibrate(evidence)(evidence.pool_scores)
    second, first = np.hsplit(np.sort(p, axis=1)[:, -2:], 2)
    rival = np.where(p == first, second, first)
    is_unlabeled = evidence.labels.distinct_of < 0
    expected = np.zeros((len(is_unlabeled), p.shape[1]))
    expected[is_unlabeled] = (p - rival) / (p + rival)
    return expected
