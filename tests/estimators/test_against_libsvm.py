"""Every solver gives libsvm's answer, and can prove that it is the best one."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm as libsvm
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.multiclass import OneVsRestClassifier

from tsvm_lib import SVM, SVR

DUAL_SOLVERS = ["smo", "chunking", "cvxpy-dual"]
CASES = [(s, k) for s in DUAL_SOLVERS for k in ("linear", "poly", "rbf")]
every_solver = pytest.mark.parametrize(("solver", "kernel"), [*CASES, ("cvxpy-primal", "linear")])


@every_solver
@pytest.mark.parametrize("C", [0.1, 10, 1000])
@pytest.mark.parametrize("duplicates", [False, True])
def test_decision_values(solver, kernel, C, duplicates, blobs):
    X, y = blobs(61)
    if duplicates:  # the last five contradict their originals
        X, y = np.r_[X, X[:25]], np.r_[y, y[:20], 1 - y[20:25]]
    shared = {"kernel": kernel, "C": C, "coef0": 1.0}
    ours = SVM(solver=solver, tol=1e-5, **shared).fit(X, y)
    theirs = libsvm.SVC(tol=1e-7, **shared).fit(X, y)
    # libsvm keeps its kernel in float32, so its own error grows with C.
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3 + 3e-5 * C)
    assert abs(ours.certificates_[0].relative_gap) < 1e-4


@pytest.mark.parametrize("solver", ["smo", "chunking"])
def test_the_sigmoid_kernel(solver, blobs):
    X, y = blobs(80)
    shared = {"kernel": "sigmoid", "gamma": 0.02, "coef0": -0.5, "tol": 1e-6}
    expected = libsvm.SVC(**shared).fit(X, y).decision_function(X)
    assert_allclose(
        SVM(solver=solver, **shared).fit(X, y).decision_function(X), expected, atol=1e-3
    )


@pytest.mark.parametrize("solver", DUAL_SOLVERS)
def test_precomputed_and_callable_kernels(solver, blobs):
    (X, y), (new, _) = blobs(60), blobs(9, seed=1)
    expected = libsvm.SVC(kernel=laplacian_kernel, tol=1e-7).fit(X, y).decision_function(new)
    given = SVM(kernel="precomputed", solver=solver).fit(laplacian_kernel(X), y)
    assert_allclose(given.decision_function(laplacian_kernel(new, X)), expected, atol=1e-4)

    def on_dicts(A, B):
        return laplacian_kernel([a["x"] for a in A], [b["x"] for b in B])

    model = SVM(kernel=on_dicts, solver=solver).fit([{"x": x} for x in X], y)
    assert_allclose(model.decision_function([{"x": x} for x in new]), expected, atol=1e-4)


@pytest.mark.parametrize("gamma", ["scale", "auto", 0.7])
def test_fitted_attributes(gamma, blobs):
    X, y = blobs(70)
    X = 2 * X + [0, 1, 2, 3]
    for kernel in ("rbf", "linear"):
        ours = SVM(kernel=kernel, gamma=gamma).fit(X, y)
        theirs = libsvm.SVC(kernel=kernel, gamma=gamma, tol=1e-8).fit(X, y)
        for name in ("support_", "n_support_", "support_vectors_", "dual_coef_", "intercept_"):
            assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-3, err_msg=name)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)
    assert not hasattr(SVM().fit(X, y), "coef_")


@every_solver
@pytest.mark.parametrize("class_weight", ["balanced", {0: 0.3, 1: 2.0}])
def test_class_and_sample_weights(solver, kernel, class_weight, blobs):
    X, y = blobs(60, n_classes=3)
    y, weights = y // 2, np.random.default_rng(0).uniform(0.1, 3, 60)
    shared = {"kernel": kernel, "gamma": 0.3, "tol": 1e-6}
    ours = SVM(solver=solver, class_weight=class_weight, **shared).fit(X, y, weights)
    if class_weight == "balanced":
        class_weight = dict(enumerate(weights.sum() / 2 / np.bincount(y, weights)))
    theirs = libsvm.SVC(class_weight=class_weight, **shared).fit(X, y, weights)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3)


@every_solver
def test_one_against_all(solver, kernel, blobs):
    X, y = blobs(60, n_classes=4, gap=2)
    ours = SVM(kernel=kernel, solver=solver, multiclass="ovr").fit(X, y)
    theirs = OneVsRestClassifier(libsvm.SVC(kernel=kernel, tol=1e-7)).fit(X, y)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3)
    assert_array_equal(ours.predict(X), theirs.predict(X))


@every_solver
def test_the_hard_margin(solver, kernel, toy):
    X, y, _ = toy
    ours = SVM(C=np.inf, kernel=kernel, solver=solver).fit(X, y).decision_function(X)
    theirs = libsvm.SVC(C=1e8, kernel=kernel, tol=1e-8).fit(X, y).decision_function(X)
    assert_allclose(ours, theirs, atol=1e-3)


@every_solver
@pytest.mark.parametrize("tube", [{"epsilon": 0.0}, {"epsilon": 0.3}, {"nu": 0.25}, {"nu": 0.9}])
def test_regression(solver, kernel, tube, blobs):
    X, noise = blobs(50)
    y, weights = np.sin(X[:, 0]) + X[:, 1] + 0.3 * noise, np.linspace(0.5, 2, 50)
    shared = {"kernel": kernel, "C": 3.0, "gamma": 0.3, "tol": 2e-5, **tube}
    ours = SVR(solver=solver, **shared).fit(X, y, weights)
    theirs = (libsvm.NuSVR if "nu" in tube else libsvm.SVR)(**shared).fit(X, y, weights)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-3)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_nu_bounds_the_share_outside_the_tube(kernel, blobs):
    X, noise = blobs(1000)
    y = np.sin(X[:, 0]) + noise
    model = SVR(nu=0.3, kernel=kernel).fit(X, y)
    assert_allclose(
        model.predict(X), libsvm.NuSVR(nu=0.3, kernel=kernel).fit(X, y).predict(X), atol=0.01
    )
    outside = np.abs(y - model.predict(X)) > model.epsilon_ + model.tol
    assert 0.2 < outside.mean() <= 0.3 <= len(model.support_) / len(y)
