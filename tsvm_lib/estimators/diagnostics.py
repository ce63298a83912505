"""The supervised SVM that a TSVM is measured against, and the estimate of how they compare."""

from functools import cached_property
from typing import Any

import numpy as np

from tsvm_lib._support import Array, labels
from tsvm_lib.estimators.svm import SVM
from tsvm_lib.model_selection import PartlyLabeledKFold
from tsvm_lib.tuning.gain import Gain, estimate_gain
from tsvm_lib.tuning.study import Choice

N_FOLDS = 5


class Comparison:
    """A fitted TSVM beside its `baseline`. `predicted` holds the TSVM's class codes for X."""

    def __init__(
        self, model: Any, choice: Choice, X: Any, codes: Array, weights: Array, predicted: Array
    ) -> None:
        known, pool = np.flatnonzero(codes >= 0), choice.rows[codes[choice.rows] < 0]
        self._precomputed = model.kernel == "precomputed"
        shared = ("degree", "coef0", "tol", "max_iter", "cache_size", "n_jobs")
        gamma = getattr(choice.plain, "gamma", model.gamma)
        self.baseline = SVM(
            C=choice.plain_C if isinstance(model.C, str) else model.C,
            kernel="rbf" if model.kernel == "auto" else model.kernel,
            gamma=gamma,
            multiclass="ovr",  # as the TSVM is, so that the two differ only by the pool
            **{name: getattr(model, name) for name in shared},
        ).fit(self._take(X, known, known), model.classes_[codes[known]], weights[known])
        self._disagreement = 0.0
        if len(pool):
            theirs = self.baseline.predict(self._take(X, pool, known))
            self._disagreement = float(np.mean(theirs != model.classes_[predicted[pool]]))
        if hasattr(model, "feature_names_in_") and not self._precomputed:
            self.baseline.feature_names_in_ = model.feature_names_in_

        if not self._disagreement or (choice.kernel_weights and model.method == "auto"):
            # The default owes most of its gain to its kernel, whose held-out scores are at hand.
            held_out = [e.held_out for e in (choice.evidence, choice.plain_evidence)]
            ours, theirs = map(labels.winners, held_out)
            self.gain = estimate_gain(self._disagreement, ours, theirs, choice.evidence.codes)
            return
        rows = choice.rows[np.argsort(choice.keys[choice.rows], kind="stable")]
        self._sample = self._take(X, rows, rows), codes[rows], weights[rows]
        prior = None if model.class_prior is None else model.class_prior_
        changes = {"class_prior": prior, "unlabeled": -1, "verbose": False}
        if model.kernel != "auto":
            changes["gamma"] = gamma  # that of all the rows, and not of the sample
        # Not `clone`, which would copy all that a kernel function holds.
        self._estimator, self._settings = type(model), model.get_params(deep=False) | changes

    def _take(self, X: Any, rows: Array, training_rows: Array) -> Any:
        return X[np.ix_(rows, training_rows)] if self._precomputed else X[rows]

    @property
    def gain_is_known(self) -> bool:
        return "gain" in vars(self)

    @cached_property
    def gain(self) -> Gain:
        """Fit both again on a sample, with each fold of the labelled rows moved to the pool."""
        X, codes, weights = self._sample
        counts = np.bincount(codes[codes >= 0])
        n_folds = min(N_FOLDS, counts[counts > 1].sum())  # a class's only label must stay
        found = [np.empty((3, 0), int)]
        for _, held in PartlyLabeledKFold(n_folds, -1).split(X, codes) if n_folds else ():
            hidden = codes.copy()
            hidden[held] = -1
            model = self._estimator(**self._settings).fit(X, hidden, weights)
            theirs = model.baseline_.predict(self._take(X, held, np.flatnonzero(hidden >= 0)))
            found.append(np.array([model.transduction_[held], theirs, codes[held]]))
        return estimate_gain(self._disagreement, *np.hstack(found))
