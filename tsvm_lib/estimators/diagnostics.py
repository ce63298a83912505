"""What a fitted TSVM works out only when asked: its baseline, its probabilities and its gain."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib._support.sampling import projection
from tsvm_lib._support.threads import threads
from tsvm_lib.estimators.svm import SVM
from tsvm_lib.kernels import Kernel
from tsvm_lib.kernels.custom import PrecomputedKernel
from tsvm_lib.model_selection import PartlyLabeledKFold
from tsvm_lib.transduction.one_against_all import winners
from tsvm_lib.tuning.calibration import probabilities, slope
from tsvm_lib.tuning.gain import Gain, estimate_gain
from tsvm_lib.tuning.study import Selection, Study, make_study, sample_rows

N_FOLDS = 5
SHARED_WITH_BASELINE = ("degree", "coef0", "solver", "tol", "max_iter", "cache_size", "n_jobs")


@dataclass
class Findings:
    """A Study without its kernels and points. `rows` (its sample) are positions in the kept X."""

    rows: Array
    plain: Selection
    chosen: Selection
    label_shift: Array

    @classmethod
    def of(cls, study: Study, kept_rows: Array) -> "Findings":
        # In the order of their keys, so that folds do not depend on the order of the rows.
        sample = study.sample.rows[np.argsort(study.sample.keys[study.sample.rows], kind="stable")]
        return cls(np.searchsorted(kept_rows, sample), study.plain, study.chosen, study.label_shift)


@dataclass
class KeptRows:
    """A copy of some `rows` of X, so that later changes to X cannot reach the model.

    kernel : the plain one, which the baseline uses.
    findings : those of the fit's own study, if it made one.
    """

    kernel: Kernel
    rows: Array
    X: Any
    findings: Findings | None = None


def keep_rows(plain: Kernel, X: Any, codes: Array, weights: Array, study: Study | None) -> KeptRows:
    """Every labelled row, and the sample of the pool that a study takes."""
    sample = study.sample.rows if study else sample_rows(projection(X), codes, weights, False)
    rows = np.union1d(sample, np.flatnonzero(codes >= 0))
    findings = Findings.of(study, rows) if study else None
    return KeptRows(plain, rows, _take(plain, X, rows, rows), findings)


def _take(kernel: Kernel, X: Any, rows: Array, training_rows: Array) -> Any:
    """Some rows of X, as a model takes them that is trained on `training_rows`."""
    return X[np.ix_(rows, training_rows)] if isinstance(kernel, PrecomputedKernel) else X[rows]


@dataclass
class Diagnostics:
    """estimator, settings : the TSVM's class, and its parameters at the time of the fit.
    classes, class_prior, feature_names : as the fit found them.
    is_cautious : from the method's `Defaults`.
    codes, weights, decision : of all the rows that it was fitted on.
    """

    estimator: type
    settings: dict[str, Any]
    classes: Array
    class_prior: Array
    feature_names: Array | None
    is_cautious: bool
    kept: KeptRows
    codes: Array
    weights: Array
    decision: Array

    def is_known(self, name: str) -> bool:
        """Whether this property has been worked out already."""
        return name in vars(self)

    @cached_property
    def findings(self) -> Findings:
        if self.kept.findings:
            return self.kept.findings
        rows = self.kept.rows
        with threads(self.settings["n_jobs"]):
            study = make_study(
                self.kept.kernel, False, self.kept.X, self.codes[rows], self.weights[rows]
            )
        return Findings.of(study, np.arange(len(rows)))

    @cached_property
    def slope(self) -> float:
        """The factor from decision values to log-probabilities."""
        pool = (self.codes < 0) & (self.weights > 0)
        with threads(1):
            return slope(self.findings.chosen.evidence, self.decision[pool], self.weights[pool])

    @cached_property
    def label_distributions(self) -> Array:
        distributions, known = probabilities(self.slope * self.decision), self.codes >= 0
        distributions[known] = self.codes[known, None] == np.arange(len(self.classes))
        return distributions

    @cached_property
    def baseline(self) -> SVM:
        """The SVM on the labelled rows. One against all, so that only the pool sets it apart."""
        settings, rows = self.settings, self.kept.rows
        baseline = SVM(
            C=self.findings.plain.C if settings["C"] == "auto" else settings["C"],
            kernel="rbf" if settings["kernel"] == "auto" else settings["kernel"],
            gamma=self._gamma,
            multiclass="ovr",
            **{name: settings[name] for name in SHARED_WITH_BASELINE},
        )
        known = self._known
        X = _take(self.kept.kernel, self.kept.X, known, known)
        baseline.fit(X, self.classes[self.codes[rows[known]]], self.weights[rows[known]])
        if self.feature_names is not None and settings["kernel"] != "precomputed":
            baseline.feature_names_in_ = self.feature_names
        return baseline

    @cached_property
    def gain(self) -> Gain:
        disagreement, findings = self._disagreement(), self.findings
        is_learned = findings.chosen is not findings.plain
        if disagreement and not (is_learned and self.is_cautious):
            return estimate_gain(disagreement, *self._cross_validate())
        # The default owes most of its gain to its kernel, whose held-out scores are at hand.
        ours, theirs = findings.chosen.evidence, findings.plain.evidence
        predictions = winners(ours.held_out), winners(theirs.held_out)
        return estimate_gain(disagreement, *predictions, ours.codes)

    @property
    def _known(self) -> Array:
        """The positions of the labelled rows in the kept X."""
        return np.flatnonzero(self.codes[self.kept.rows] >= 0)

    @property
    def _gamma(self) -> Any:
        """That of all the rows, and not of a sample."""
        return getattr(self.kept.kernel, "gamma", self.settings["gamma"])

    def _disagreement(self) -> float:
        """The share of the pool's sample that the TSVM and its baseline label differently."""
        pool = np.setdiff1d(self.findings.rows, self._known)
        if not len(pool):
            return 0.0
        X = _take(self.kept.kernel, self.kept.X, pool, self._known)
        ours = winners(self.decision[self.kept.rows[pool]])
        with threads(self.settings["n_jobs"]):
            theirs = winners(self.baseline._function(X))
        return float(np.mean(ours != theirs))

    def _cross_validate(self) -> Array:
        """Fit both again, with each fold of the labelled rows moved to the pool.

        Returns the TSVM's, the baseline's and the true class of each held-out row: (3, n_held_out).
        """
        sample = self.findings.rows
        X = _take(self.kept.kernel, self.kept.X, sample, sample)
        codes, weights = self.codes[self.kept.rows[sample]], self.weights[self.kept.rows[sample]]
        settings = self.settings | {"unlabeled": -1, "verbose": False}
        if settings["class_prior"] is not None:
            settings["class_prior"] = self.class_prior
        if settings["kernel"] != "auto":
            settings["gamma"] = self._gamma

        counts = np.bincount(codes[codes >= 0])
        n_folds = min(N_FOLDS, counts[counts > 1].sum())  # a class's only label must stay
        folds = PartlyLabeledKFold(n_folds, -1).split(X, codes) if n_folds else ()
        results = [np.empty((3, 0), int)]
        for _, held_out in folds:
            hidden = codes.copy()
            hidden[held_out] = -1
            # Not `clone`, which would copy all that a kernel function holds.
            model = self.estimator(**settings).fit(X, hidden, weights)
            unseen = _take(self.kept.kernel, X, held_out, np.flatnonzero(hidden >= 0))
            theirs = model.baseline_.predict(unseen)
            results.append(np.array([model.transduction_[held_out], theirs, codes[held_out]]))
        return np.hstack(results)
