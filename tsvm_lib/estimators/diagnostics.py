"""What a fitted TSVM works out only when asked: its baseline, probabilities and estimates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib._support.rows import Rows
from tsvm_lib._support.sampling import projection
from tsvm_lib._support.threads import threads
from tsvm_lib.estimators.svm import SVM
from tsvm_lib.kernels import Kernel
from tsvm_lib.kernels.custom import PrecomputedKernel
from tsvm_lib.transduction.one_against_all import winners
from tsvm_lib.tuning.accuracy import Accuracy, estimate_accuracy
from tsvm_lib.tuning.calibration import Calibration, calibrate, calibrate_model
from tsvm_lib.tuning.gain import Gain, estimate_gain
from tsvm_lib.tuning.label_shift import LabelShift
from tsvm_lib.tuning.study import Selection, Study, make_study, sample_rows

SHARED_WITH_BASELINE = ("degree", "coef0", "solver", "tol", "max_iter", "cache_size", "n_jobs")


@dataclass
class Findings:
    """A Study without its kernels and points. `rows` (its sample) are positions in the kept X.

    calibration : the model's, if the fit needed it to move the intercepts to the pool's shares.
    """

    rows: Array
    plain: Selection
    chosen: Selection
    label_shift: LabelShift
    calibration: Calibration | None = None

    @classmethod
    def of(cls, study: Study, kept_rows: Array) -> "Findings":
        rows = np.searchsorted(kept_rows, study.sample.rows)
        return cls(rows, study.plain, study.chosen, study.label_shift)

    def calibrate(self, decision: Array) -> Calibration:
        """From the model's decision values (n_kept, n_machines)."""
        evidence = self.chosen.evidence
        return calibrate_model(evidence, decision[self.rows[evidence.labels.distinct_of < 0]])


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


def keep_rows(plain: Kernel, X: Any, known: Rows, study: Study | None) -> KeptRows:
    """Every labelled row, and the sample of the pool that a study takes."""
    sample = study.sample.rows if study else sample_rows(projection(X), known, False)
    rows = np.union1d(sample, np.flatnonzero(known.codes >= 0))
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
    known, decision : of all the rows that it was fitted on.
    """

    estimator: type
    settings: dict[str, Any]
    classes: Array
    class_prior: Array
    feature_names: Array | None
    is_cautious: bool
    kept: KeptRows
    known: Rows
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
            study = make_study(self.kept.kernel, False, self.kept.X, self.known[rows])
        return Findings.of(study, np.arange(len(rows)))

    @cached_property
    def calibration(self) -> Calibration:
        if self.findings.calibration:
            return self.findings.calibration
        with threads(1):
            return self.findings.calibrate(self.decision[self.kept.rows])

    @cached_property
    def label_distributions(self) -> Array:
        distributions, codes = self.calibration(self.decision), self.known.codes
        distributions[codes >= 0] = codes[codes >= 0, None] == np.arange(len(self.classes))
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
        labeled = self.known[rows[self._labeled]]
        X = _take(self.kept.kernel, self.kept.X, self._labeled, self._labeled)
        baseline.fit(X, self.classes[labeled.codes], labeled.weight)
        if self.feature_names is not None and settings["kernel"] != "precomputed":
            baseline.feature_names_in_ = self.feature_names
        return baseline

    @cached_property
    def gain(self) -> Gain:
        labels, disagreement = self.findings.chosen.evidence.labels, self._disagreement()
        if not disagreement:
            return Gain(0.0, 0.0, 0.0, 0.0)
        weight = self._evidence_weight[labels.is_held_out]
        ours, theirs = self._held_out
        return estimate_gain(disagreement, ours, theirs, labels.held_out_codes, weight)

    @cached_property
    def accuracy(self) -> Accuracy:
        labels, weight = self.findings.chosen.evidence.labels, self._evidence_weight
        return estimate_accuracy(
            is_right=self._held_out[0] == labels.held_out_codes,
            weight=weight[labels.is_held_out],
            untested=weight[~labels.is_held_out].sum(),
            n_pool=int(np.count_nonzero(self.known.weight[self.known.codes < 0])),
        )

    @cached_property
    def _held_out(self) -> Array:
        """The TSVM's and the baseline's class for each held-out label: (2, n_held_out)."""
        findings = self.findings
        if findings.chosen is findings.plain or not self.is_cautious:
            return self._cross_validate()
        # The default owes most of its gain to its kernel, whose held-out scores are at hand.
        ours, theirs = findings.chosen.evidence, findings.plain.evidence
        scores = ours.held_out
        if findings.calibration:
            scores = scores + findings.label_shift.offsets(calibrate(ours).slope)
        return np.array([winners(scores), winners(theirs.held_out)])

    @property
    def _evidence_weight(self) -> Array:
        """(n_distinct,), with the class shares that the pool is thought to have."""
        labels = self.findings.chosen.evidence.labels
        by_class = self.findings.label_shift.ratios
        if self.known.class_weight is not None:
            by_class = 1 / self.known.class_weight
        weight = labels.evidence_weight * by_class[labels.codes]
        return weight * labels.evidence_weight.sum() / weight.sum()

    @property
    def _labeled(self) -> Array:
        """The positions of the labelled rows in the kept X."""
        return np.flatnonzero(self.known.codes[self.kept.rows] >= 0)

    @property
    def _gamma(self) -> Any:
        """That of all the rows, and not of a sample."""
        return getattr(self.kept.kernel, "gamma", self.settings["gamma"])

    def _disagreement(self) -> float:
        """The share of the pool's sample that the TSVM and its baseline label differently."""
        pool = np.setdiff1d(self.findings.rows, self._labeled)
        if not len(pool):
            return 0.0
        X = _take(self.kept.kernel, self.kept.X, pool, self._labeled)
        ours = winners(self.decision[self.kept.rows[pool]])
        with threads(self.settings["n_jobs"]):
            theirs = winners(self.baseline._function(X))
        return float(np.mean(ours != theirs))

    def _cross_validate(self) -> Array:
        """Fit both again, with each fold of the labelled rows moved to the pool."""
        sample, labels = self.findings.rows, self.findings.chosen.evidence.labels
        X = _take(self.kept.kernel, self.kept.X, sample, sample)
        known = self.known[self.kept.rows[sample]]
        settings = self.settings | {"unlabeled": -1, "verbose": False}
        if settings["class_prior"] is not None:
            settings["class_prior"] = self.class_prior
        if settings["kernel"] != "auto":
            settings["gamma"] = self._gamma
        weight = known.weight
        if known.class_weight is not None:
            settings["class_weight"] = dict(enumerate(known.class_weight))
            weight = weight / known.by_row(known.class_weight)

        predictions = np.empty((2, len(labels.rows)), int)
        groups = np.where(known.groups >= 0, known.groups, np.nan)
        for fold in np.unique(labels.folds[labels.is_held_out]):
            is_in_fold = labels.folds == fold
            hidden = np.where(is_in_fold[labels.distinct_of], -1, known.codes)
            # Not `clone`, which would copy all that a kernel function holds.
            model = self.estimator(**settings).fit(X, hidden, weight, groups)
            held_out = labels.rows[is_in_fold]
            unseen = _take(self.kept.kernel, X, held_out, np.flatnonzero(hidden >= 0))
            theirs = model.baseline_.predict(unseen)
            predictions[:, is_in_fold] = model.transduction_[held_out], theirs
        return predictions[:, labels.is_held_out]
