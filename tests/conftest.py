"""Small problems, and the independent answers that the library is held to."""

import os
import signal

import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels

os.environ["TSVM_TEXT_MODEL"] = "tfidf"  # so that no test downloads a model unless it asks for one


@pytest.fixture(params=["auto", "progressive", "switching", "cccp"])
def method(request):
    return request.param


@pytest.fixture
def toy():
    """Sixty points in two far blobs, their classes, and the same with all but 12 marked -1."""
    truth = np.arange(60) % 2
    X = np.random.default_rng(0).normal(scale=0.6, size=(60, 2))
    X[:, 0] += 6 * truth - 3
    return X, truth, np.where(np.arange(60) < 12, truth, -1)


@pytest.fixture(scope="session")
def blobs():
    """Makes n rows of overlapping classes, whose centres are `gap` from the origin."""

    def make(n, d=4, n_classes=2, gap=1.0, seed=0):
        rng = np.random.default_rng(seed)
        y = np.arange(n) % n_classes
        centres = rng.normal(size=(n_classes, d))
        centres -= centres.mean(axis=0)
        centres *= gap / np.linalg.norm(centres, axis=1, keepdims=True)
        return rng.normal(size=(n, d)) + centres[y], y

    return make


@pytest.fixture(scope="session")
def kkt_violation():
    """A fitted two-class SVM's or SVR's KKT violation, from scikit-learn's kernels in float64."""

    def violation(model, X, y):
        a = np.zeros(len(y))
        a[model.support_] = model.dual_coef_[0]
        assert np.abs(a).max() <= model.C
        assert abs(a.sum()) <= 1e-9 * np.abs(a).sum()
        if model.kernel in ("linear", "rbf") and isinstance(X, np.ndarray):
            X = X - X.mean(axis=0)  # changes neither machine, and keeps the check itself exact
        if model.kernel == "linear":
            scores = X @ (X.T @ a)
        else:
            given = {name: getattr(model, name) for name in ("gamma", "degree", "coef0")}
            K = pairwise_kernels(X, X[model.support_], model.kernel, filter_params=True, **given)
            scores = K @ a[model.support_]
        if hasattr(model, "classes_"):
            signs = np.where(y == model.classes_[1], 1.0, -1.0)
            lo, hi = np.where(signs < 0, -model.C, 0), np.where(signs > 0, model.C, 0)
            return (signs - scores)[a < hi].max() - (signs - scores)[a > lo].min()
        rise = y - scores - np.where(a < 0, -1, 1) * model.epsilon_
        fall = y - scores - np.where(a > 0, 1, -1) * model.epsilon_
        return rise[a < model.C].max() - fall[a > -model.C].min()

    return violation


@pytest.fixture(autouse=True, scope="session")
def _ctrl_c_is_heard():
    """A shell's background job ignores Ctrl-C, and so would every process that a test starts."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
