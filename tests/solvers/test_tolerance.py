"""The stated tolerance holds in float64, at sizes where the fast paths run."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.metrics.pairwise import rbf_kernel

from tsvm_lib import SVM, SVR, TSVM
from tsvm_lib.gram.advice import float32_error
from tsvm_lib.kernels import VectorKernel

CHANGES = {
    "plain": lambda X: X,
    "unscaled": lambda X: X * np.geomspace(0.01, 1000, X.shape[1]),
    "offset": lambda X: X + 1e7,
    "duplicates": lambda X: X[np.arange(len(X)) % 51],
    "sparse": lambda X: sparse.csr_array(X * (np.abs(X) > 1)),
}


def width(X):
    return 1 / np.var(X.toarray() if sparse.issparse(X) else X, axis=0).sum()


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(("C", "tol"), [(1.0, 1e-3), (1.0, 1e-6), (1000.0, 1e-3)])
def test_classification(kernel, change, C, tol, blobs, kkt_violation):
    X, y = blobs(1200, d=6, gap=1.5)
    X = CHANGES[change](X)
    model = SVM(kernel=kernel, C=C, tol=tol, gamma=width(X)).fit(X, y)
    assert kkt_violation(model, X, y) <= tol


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("nu", [None, 0.4])
def test_regression(kernel, change, nu, blobs, kkt_violation):
    X, noise = blobs(800, d=6)
    X, y = CHANGES[change](X), np.sin(X[:, 5]) + 0.3 * noise
    model = SVR(kernel=kernel, nu=nu, gamma=width(X)).fit(X, y)
    assert kkt_violation(model, X, y) <= model.tol * (1 if nu is None else 2)  # one for each group


@pytest.mark.parametrize(
    "settings",
    [{}, {"cache_size": 1}, {"cache_size": 1e-3}, {"solver": "chunking"}, {"kernel": "poly"}],
    ids=str,
)
@pytest.mark.parametrize("d", [5, 300])
def test_shrinking_and_eviction(settings, d, blobs, kkt_violation):
    X, y = blobs(2600, d=d, gap=1.5)
    model = SVM(C=3.0, gamma=1 / d, coef0=1.0, **settings).fit(X, y)
    assert kkt_violation(model, X, y) <= model.tol


@pytest.mark.parametrize("solver", ["smo", "chunking", "cvxpy-dual", "cvxpy-primal"])
def test_a_hard_margin_on_unscaled_features(solver):
    X, y = load_wine(return_X_y=True)
    model = SVM(C=np.inf, kernel="linear", solver=solver, multiclass="ovr").fit(X, y)
    margins = (2 * np.eye(3)[y] - 1) * (X @ model.coef_.T + model.intercept_)
    assert_allclose(margins.min(axis=0), 1, atol=1e-3)


@pytest.mark.parametrize("n", [100, 3000])
@pytest.mark.parametrize("scale", [1e3, 1e5])
def test_a_hard_margin_beside_a_far_larger_feature(n, scale, blobs):
    X, _ = blobs(n)
    signs = np.sign(X[:, 0])
    X[:, 0] += 0.5 * signs
    X[:, 1] *= scale
    model = SVM(C=np.inf, kernel="linear").fit(X, signs)
    assert_allclose((signs * model.decision_function(X)).min(), 1, atol=1e-3)


@pytest.mark.parametrize(
    "model",
    [SVM(), SVM(kernel="linear"), SVR(), TSVM(), TSVM(method="cccp", kernel="rbf", rank=50)],
    ids=repr,
)
def test_results_do_not_depend_on_the_number_of_jobs(model, blobs):
    X, y = blobs(1100 if model.kernel == "auto" else 2200, d=50, gap=2)
    y = np.where(np.arange(len(y)) < 40, y, np.nan) if isinstance(model, TSVM) else y
    output = getattr(model, "decision_function", model.predict)
    model.set_params(n_jobs=1).fit(X, y)
    serial = output(X)
    model.set_params(n_jobs=2).fit(X, y)
    assert_array_equal(output(X), serial)


def test_the_compiled_exponential(blobs):
    X = blobs(200)[0] * np.geomspace(0.01, 10, 200)[:, None]
    kernel = VectorKernel("rbf", 0.5)
    assert_allclose(kernel(X), rbf_kernel(X, gamma=0.5), rtol=1e-11, atol=1e-140)
    points = kernel.prepare(X)
    error = np.abs(kernel.block(points.single(), points.single()) - kernel(X))
    assert (error.max(axis=1) <= 3 * float32_error(kernel, points)).all()


@pytest.mark.parametrize("n_rare", [30, 300, 3000])
@pytest.mark.parametrize("scale", [1, 100])
def test_sparse_rows_beside_unscaled_columns(n_rare, scale, blobs, kkt_violation):
    X, y = blobs(1000)
    rare = sparse.random_array((1000, n_rare), density=0.01, rng=0)
    X = sparse.hstack([X * [1, 1, 1, scale], rare], format="csr")
    model = SVM(kernel="linear").fit(X, y)
    assert kkt_violation(model, X, y) <= model.tol


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_hard_margin_at_the_edge_of_floating_point():
    X, y = load_breast_cancer(return_X_y=True)  # its margin is a ten-millionth of its radius
    model = SVM(C=np.inf, kernel="linear").fit(X, y)
    assert_allclose(((2 * y - 1) * model.decision_function(X)).min(), 1, atol=0.1)
