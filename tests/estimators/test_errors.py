"""Bad input gets an error that names the cause, and a solver that stops early says so."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from tsvm_lib import SVM, SVR, TSVM
from tsvm_lib.problem import classification

every_estimator = pytest.mark.parametrize("estimator", [SVM, SVR, TSVM])


@every_estimator
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (np.inf, "infinity")])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_features_that_are_not_finite(estimator, value, word, layout, toy):
    X, y, _ = toy
    model = estimator().fit(X, y)
    X[3, 1] = value
    with pytest.raises(ValueError, match=word):
        model.predict(layout(X))
    with pytest.raises(ValueError, match=word):
        model.fit(layout(X), y)


@every_estimator
def test_mismatched_shapes(estimator, toy):
    X, y, _ = toy
    with pytest.raises(ValueError, match="60 and 59"):
        estimator().fit(X, y[1:])
    with pytest.raises(ValueError, match="sample_weight"):
        estimator().fit(X, y, np.ones(59))
    with pytest.raises(ValueError, match="expecting 2 features"):
        estimator().fit(X, y).predict(X[:, :1])


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (SVM(C=0), "'C'"),
        (SVM(C=np.nan), "'C'"),
        (SVM(gamma=-1), "'gamma'"),
        (SVM(kernel="auto"), "'kernel'"),
        (SVM(solver="newton"), "'solver'"),
        (SVM(tol=0), "'tol'"),
        (SVM(max_iter=0), "'max_iter'"),
        (SVM(class_weight={0: -1}), "Class weights"),
        (SVM(solver="cvxpy-primal"), "linear.*cvxpy-dual"),
        (SVR(solver="cvxpy-primal"), "linear.*cvxpy-dual"),
        (SVR(C=np.inf), "'C'"),
        (SVR(nu=1.5), "'nu'"),
        (SVR(epsilon=-1), "'epsilon'"),
        (TSVM(C=np.inf), "'C'"),
        (TSVM(C_star=-1), "'C_star'"),
        (TSVM(n_rounds=0), "'n_rounds'"),
        (TSVM(method="spreading"), "'method'"),
        (TSVM(class_prior=[0.9, 0.9]), "sum to 1"),
        (TSVM(class_prior={0: 0.5, 2: 0.5}), "each of the classes"),
        (TSVM(method="switching", balance=False), "pairs"),
        (TSVM(solver="cvxpy-primal", kernel="linear"), "SVM and SVR"),
        (TSVM(gamma=0.5), "'gamma'.*no effect.*kernel='rbf'"),
        (TSVM("cccp", degree=2), "'degree'.*no effect"),
        (TSVM(coef0=1), "'coef0'.*no effect"),
        (SVM(multiclass="crammer"), "'multiclass'"),
        (SVM(kernel="precomputed"), "square"),
        (SVM(kernel=lambda A, B: np.ones(3)), "shape"),
        (SVM(kernel=lambda A, B: np.nan * (A @ B.T)), "NaN"),
        (SVM(kernel=lambda A, B: A @ np.array([[1, 5], [0, 1]]) @ B.T), "symmetric"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_bad_parameters(model, cause, toy):
    X, y, _ = toy
    with pytest.raises(ValueError, match=cause):
        model.fit(X, y)


def test_bad_targets_and_weights(toy):
    X, y, _ = toy
    with pytest.raises(ValueError, match="TSVM"):
        SVM().fit(X, np.where(y, np.nan, 0))
    with pytest.raises(ValueError, match="NaN"):
        SVR().fit(X, np.where(y, np.nan, 0))
    with pytest.raises(ValueError, match="continuous"):
        TSVM().fit(X, X[:, 0])
    with pytest.raises(ValueError, match="No row is labelled"):
        TSVM().fit(X, np.full(60, np.nan))
    with pytest.raises(ValueError, match="mix text and numbers"):
        TSVM().fit(X, ["a", 2, None] * 20)
    with pytest.raises(ValueError, match="Negative"):
        SVM().fit(X, y, -np.ones(60))
    with pytest.raises(ValueError, match="symmetric"):
        SVM(kernel="precomputed").fit(np.triu(X @ X.T), y)


@every_estimator
@pytest.mark.parametrize("n", [60, 900])
@pytest.mark.parametrize(
    ("kernel", "gamma", "scale"),
    [
        ("linear", 1, 1e160),
        ("rbf", "scale", 1e160),
        ("rbf", "scale", 1e-170),
        ("rbf", 1e300, 1e10),
        ("poly", 1, 1e60),
    ],
)
@pytest.mark.filterwarnings("error")
def test_kernel_values_beyond_floating_point(estimator, n, kernel, gamma, scale, blobs):
    X, y = blobs(n)
    with pytest.raises(ValueError, match="[Ss]cale"):
        estimator(kernel=kernel, gamma=gamma).fit(X * scale, y)


@pytest.mark.parametrize(
    ("solver", "kernel", "n", "layout"),
    [
        *[(s, "linear", 80, np.asarray) for s in ("smo", "chunking", "cvxpy-dual", "cvxpy-primal")],
        ("smo", "linear", 20_000, np.asarray),
        ("smo", "linear", 3000, sparse.csr_array),
        ("chunking", "linear", 1000, np.asarray),
        *[("smo", kernel, n, np.asarray) for kernel in ("poly", "rbf") for n in (400, 5000)],
        ("smo", "sigmoid", 400, np.asarray),
    ],
)
def test_a_hard_margin_on_inseparable_data(solver, kernel, n, layout, blobs):
    X, y = blobs(n, d=2, gap=0.5)
    X = X if layout is np.asarray else np.c_[X, 0 * X, 0 * X]  # empty enough to stay sparse
    with pytest.raises(ValueError, match="separable.*finite C"):
        SVM(C=np.inf, kernel=kernel, solver=solver).fit(layout(X), y)


@pytest.mark.parametrize("solver", ["smo", "chunking", "cvxpy-dual"])
def test_a_hard_margin_on_rows_that_contradict_each_other(solver, toy):
    X, y, _ = toy
    with pytest.raises(ValueError, match="separable.*finite C"):
        SVM(C=np.inf, solver=solver).fit(np.r_[X, X[:1]], np.r_[y, 1 - y[0]])


def test_an_indefinite_kernel_is_refused_by_cvxpy_and_smo_still_stops(blobs, kkt_violation):
    X, y = blobs(100)
    model = SVM(kernel="sigmoid", gamma=2.0, coef0=-1.0)
    assert kkt_violation(model.fit(X, y), X, y) <= model.tol
    with pytest.raises(ValueError, match="indefinite.*Mercer.*smo"):
        model.set_params(solver="cvxpy-dual").fit(X, y)


@pytest.mark.parametrize("solver", ["cvxpy-dual", "cvxpy-primal"])
def test_too_large_for_cvxpy(solver, blobs):
    with pytest.raises(ValueError, match="too large for cvxpy.*smo"):
        SVM(kernel="linear", solver=solver).fit(*blobs(50_000, d=50))


@pytest.mark.parametrize("solver", ["smo", "chunking"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(
    ("n", "layout"), [(60, np.array), (900, np.array), (900, sparse.csr_array)]
)
def test_stopping_early_warns(solver, kernel, n, layout, blobs):
    X, y = blobs(n)
    X[np.abs(X) < 1] = 0
    with pytest.warns(ConvergenceWarning, match="stopped early.*max_iter"):
        model = SVM(kernel=kernel, solver=solver, max_iter=2).fit(layout(X), y)
    assert model.certificates_[0].kkt_violation > model.tol


def test_a_transductive_fit_that_stops_early_warns(method, blobs):
    X, y = blobs(100)
    with pytest.warns(ConvergenceWarning, match="stopped early"):
        TSVM(method=method, max_iter=2).fit(X, np.where(np.arange(100) < 30, y, np.nan))


@every_estimator
@pytest.mark.parametrize("n", [40, 1200])
def test_a_cost_far_too_large_for_the_features(estimator, n, blobs):
    X, y = blobs(n, d=2, gap=0.3)
    with pytest.raises(ValueError, match="C is too large.*Scale the features"):
        estimator(kernel="linear", C=1.0).fit(X * 1e12, y)


def test_a_tolerance_below_rounding_is_not_claimed(blobs):
    X, y = blobs(100, gap=0.3)
    with pytest.warns(ConvergenceWarning, match="stopped early"):
        SVM(kernel="linear", tol=1e-6).fit(X * 1e6, y)


def test_a_hard_margin_on_constant_features():
    with pytest.raises(ValueError, match="separable"):
        SVM(C=np.inf, kernel="linear").fit(np.zeros((10, 2)), np.arange(10) % 2)


def test_a_problem_on_a_plain_matrix_refuses_nan():
    with pytest.raises(ValueError, match="NaN"):
        classification(np.full((2, 2), np.nan), np.array([-1.0, 1.0]), 1.0)
