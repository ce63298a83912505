"""What a fitted TSVM would say of each labelled row, had it not seen that row's label."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.kernels import Expansion, Kernel
from tsvm_lib.tuning.calibration import calibrate
from tsvm_lib.tuning.evidence import Evidence
from tsvm_lib.tuning.ridge import INTERCEPT_VARIANCE, ridge_path

MIN_CHANCE_OF_NOISE = 0.2  # looking at a label again costs far less than keeping a wrong one


@dataclass
class HeldOut:
    """Labels, and probabilities that do not rest on them. Arrays have a row for each label.

    rows : their numbers in X. A label that is alone in its class cannot be held out, and is absent.
    codes : the given classes.
    probabilities : (n, n_classes).
    noise : the share of all labels that seem to be drawn at random, from `Calibration`.
    weight : how much evidence each is. A group, or a row's copies, count once, and a label that
        the search left out not at all.
    """

    rows: Array
    codes: Array
    probabilities: Array
    noise: float
    weight: Array

    @property
    def is_right(self) -> Array:
        return self.probabilities.argmax(axis=1) == self.codes

    @property
    def chance_of_noise(self) -> Array:
        """By Bayes's rule, the chance that a label is one of those drawn at random."""
        n_labels, n_classes = self.probabilities.shape
        return self.noise / n_classes / self.probabilities[np.arange(n_labels), self.codes]

    @property
    def is_doubtful(self) -> Array:
        return ~self.is_right & (self.chance_of_noise >= MIN_CHANCE_OF_NOISE)


def hold_out(model: Any) -> HeldOut:
    """From the leave-one-out search that chose the model's kernel."""
    diagnostics = model._diagnostics
    kept, sampled = diagnostics.kept, diagnostics.findings.rows  # positions among the kept rows
    evidence = diagnostics.findings.chosen.evidence
    labels, known = evidence.labels, diagnostics.known[kept.rows]

    scores = np.full(labels.targets.shape, np.nan)
    scores[labels.is_held_out] = evidence.held_out
    is_tested = (labels.distinct_of >= 0) & labels.is_held_out[labels.distinct_of]
    rows, distinct = sampled[is_tested], labels.distinct_of[is_tested]
    scores, weight = (
        scores[distinct],
        1 / np.bincount(labels.groups[distinct])[labels.groups[distinct]],
    )

    # The search sees only a sample of many labels. The others are held out from it already.
    left_out = np.setdiff1d(np.flatnonzero(known.codes >= 0), sampled)
    if len(left_out):
        ridge = _best_ridge(model._function.kernel, kept.X[sampled[labels.rows]], evidence)
        rows, scores = np.r_[rows, left_out], np.vstack([scores, ridge(kept.X[left_out])])
        weight = np.r_[weight, np.zeros(len(left_out))]

    calibration = calibrate(evidence)
    return HeldOut(
        kept.rows[rows], known.codes[rows], calibration(scores), calibration.noise, weight
    )


def _best_ridge(kernel: Kernel, X: Any, evidence: Evidence) -> Expansion:
    """Kernel ridge regression on the search's labelled rows X, with the ridge nearest its own."""
    labels = evidence.labels
    K = kernel(X) + INTERCEPT_VARIANCE
    coefs, scores = ridge_path(K, labels.targets, labels.sample_weight, labels.groups)
    differences = scores[:, labels.is_held_out] - evidence.held_out
    best = coefs[np.argmin(np.sum(differences**2, axis=(1, 2)))]
    return Expansion(kernel, X, best, INTERCEPT_VARIANCE * best.sum(axis=0))
