"""What a TSVM is compared with: a tuned SVM, and other estimators made to take NaN labels.

The SVMs here are one against all, as the TSVMs that use their settings are.
"""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone

from tsvm_lib._support import Array
from tsvm_lib.datasets import Dataset
from tsvm_lib.estimators.svm import SVM
from tsvm_lib.kernels import make_kernel
from tsvm_lib.model_selection import PartlyLabeledKFold

# C, and gamma as a multiple of "scale". A tie goes to the earlier pair.
GRID = [(C, width) for C in (10.0, 1.0, 100.0) for width in (1.0, 0.25, 4.0)]


def tune(X: Any, y: Array) -> dict[str, float]:
    """The C and RBF gamma with which an SVM cross-validates best on the rows where y is not NaN."""
    gamma = make_kernel("rbf", X).gamma  # type: ignore[attr-defined]
    X, y = X[~np.isnan(y)], y[~np.isnan(y)]
    folds = list(PartlyLabeledKFold(3, unlabeled=None).split(X, y))

    def mistakes(setting: dict[str, float]) -> int:
        model = SVM(setting["C"], gamma=setting["gamma"], multiclass="ovr")
        return sum(
            np.sum(model.fit(X[fit], y[fit]).predict(X[out]) != y[out]) for fit, out in folds
        )

    return min(({"C": C, "gamma": width * gamma} for C, width in GRID), key=mistakes)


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
    for fit, out in PartlyLabeledKFold(5, unlabeled=None).split(X, y):
        setting = tune(X[fit], y[fit])
        model = SVM(setting["C"], gamma=setting["gamma"], multiclass="ovr")
        predicted[out] = model.fit(X[fit], y[fit]).predict(X[out])
    return predicted
