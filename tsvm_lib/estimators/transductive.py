"""What a TSVM offers once it is fitted."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from tsvm_lib._support import Array, labels, validation
from tsvm_lib._support.rows import Rows
from tsvm_lib._support.threads import threads
from tsvm_lib.estimators.base import KernelClassifier
from tsvm_lib.estimators.diagnostics import Diagnostics
from tsvm_lib.estimators.machines import Machines
from tsvm_lib.estimators.svm import SVM, class_weights
from tsvm_lib.kernels import Expansion
from tsvm_lib.transduction import Round
from tsvm_lib.transduction.one_against_all import winners
from tsvm_lib.tuning.accuracy import Accuracy
from tsvm_lib.tuning.gain import Gain

# The attributes that cost work when first read, and the property of `Diagnostics` behind each.
ON_DEMAND = {
    "accuracy_": "accuracy",
    "baseline_": "baseline",
    "gain_": "gain",
    "label_distributions_": "label_distributions",
    "label_shift_": "findings",
}


class TransductiveClassifier(KernelClassifier):
    unlabeled_: Any
    _machines: Machines
    _diagnostics: Diagnostics

    def _fitted(self, name: str) -> Any:
        check_is_fitted(self, name)
        return getattr(self, name)

    @property
    def _function(self) -> Expansion:  # type: ignore[override]
        return self._machines.cascade or self._machines.final

    @property
    def history_(self) -> list[Round]:
        return self._fitted("_machines").history

    @property
    def n_iter_(self) -> Array:
        machines = self._fitted("_machines")
        return machines.last - machines.first + 1

    @property
    def certificates_(self) -> list[Any]:
        return [self.history_[k].certificate for k in self._fitted("_machines").last]

    @property
    def baseline_(self) -> SVM:
        return self._fitted("_diagnostics").baseline

    @property
    def accuracy_(self) -> Accuracy:
        return self._fitted("_diagnostics").accuracy

    @property
    def gain_(self) -> Gain:
        return self._fitted("_diagnostics").gain

    @property
    def label_distributions_(self) -> Array:
        return self._fitted("_diagnostics").label_distributions

    @property
    def label_shift_(self) -> Array:
        return self._fitted("_diagnostics").findings.label_shift.shortfall

    def __dir__(self) -> list[str]:
        """Jupyter's display reads every name listed, so those that still cost work are left out."""
        names = set(object.__dir__(self))
        if hasattr(self, "_diagnostics"):
            known = self._diagnostics.is_known
            names -= {name for name, source in ON_DEMAND.items() if not known(source)}
        return [name for name in names if hasattr(self, name)]  # as in `BaseEstimator`

    def predict_proba(self, X: Any) -> Array:
        """Class probabilities, (n, n_classes). The largest is always that of `predict`."""
        decision = self._decision(X)
        return self._diagnostics.calibration(decision)

    def staged_decision_function(self, X: Any) -> Iterator[Array]:
        """`decision_function` after each round, from round 0. A machine that has stopped stays."""
        machines = self._fitted("_machines")
        with threads(self.n_jobs):
            decisions = machines.staged(validation.check_rows(self, X, reset=False))
        for decision in decisions:
            yield decision[:, 0] if len(self.classes_) == 2 else decision

    def staged_predict(self, X: Any) -> Iterator[Array]:
        for decision in self.staged_decision_function(X):
            yield self.classes_[winners(decision.reshape(len(decision), -1))]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the labelled rows of X."""
        predicted, y = self.predict(X), labels.as_labels(y)
        check_consistent_length(predicted, y, sample_weight)
        known = ~labels.is_unlabeled(y, self.unlabeled_)
        if not known.any():
            raise ValueError("No row to score is labelled. Split with PartlyLabeledKFold.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(np.average(predicted[known] == labels.native(y[known]), weights=weights))


def weigh_classes(model: Any, known: Rows) -> Rows:
    """The same rows, with each labelled one's weight times its class's."""
    by_class = class_weights(model.class_weight, model.classes_, known.codes, known.weight)
    if not by_class.all():
        raise ValueError("A TSVM's class weights must be positive. To drop a class, drop its rows.")
    return replace(known, weight=known.weight * known.by_row(by_class), class_weight=by_class)
