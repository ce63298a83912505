"""What a TSVM is compared with: a tuned SVM, and other estimators made to take NaN labels.

The SVMs here are one against all, as the TSVMs that use their settings are.
"""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import GridSearchCV

from tsvm_lib._support import Array
from tsvm_lib.datasets import Dataset
from tsvm_lib.estimators.svm import SVM
from tsvm_lib.kernels import make_kernel
from tsvm_lib.model_selection import PartlyLabeledKFold

# A tie goes to the earlier value, so the usual choices come first.
C_VALUES = (10.0, 1.0, 100.0)
GAMMA_FACTORS = (1.0, 0.25, 4.0)  # multiples of gamma="scale"


def tune(X: Any, y: Array) -> dict[str, float]:
    """The C and RBF gamma with which an SVM cross-validates best on the rows where y is not NaN."""
    gamma = make_kernel("rbf", X).gamma  # type: ignore[attr-defined]
    search = GridSearchCV(
        SVM(multiclass="ovr"),
        {"C": C_VALUES, "gamma": [factor * gamma for factor in GAMMA_FACTORS]},
        scoring=_n_correct,
        cv=PartlyLabeledKFold(3, unlabeled=None),
        refit=False,
        error_score="raise",
    )
    labelled = ~np.isnan(y)
    return search.fit(X[labelled], y[labelled]).best_params_


def _n_correct(model: SVM, X: Any, y: Array) -> int:
    """A count, unlike a share, weighs the rows of unequal folds alike and ties exactly."""
    return np.sum(model.predict(X) == y)


class LabeledOnly(BaseEstimator):
    """A supervised estimator that ignores the pool."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Array) -> Self:
        known = ~np.isnan(y)
        self.estimator_ = clone(self.estimator).fit(X[known], y[known].astype(int))
        return self

    def predict(self, X: Any) -> Array:
        return self.estimator_.predict(X)


class PoolAsMinusOne(LabeledOnly):
    """One of scikit-learn's semi-supervised estimators, for which -1 marks the pool."""

    def fit(self, X: Any, y: Array) -> Self:
        self.estimator_ = clone(self.estimator).fit(X, np.nan_to_num(y, nan=-1).astype(int))
        return self


def held_out_predictions(data: Dataset) -> Array:
    """Each row's class, from an SVM that was tuned and trained on the other four of five folds."""
    X, y = data.X, data.y.astype(float)
    predicted = np.full(len(y), np.nan)
    for train, test in PartlyLabeledKFold(5, unlabeled=None).split(X, y):
        setting = tune(X[train], y[train])
        model = SVM(setting["C"], gamma=setting["gamma"], multiclass="ovr")
        predicted[test] = model.fit(X[train], y[train]).predict(X[test])
    return predicted
