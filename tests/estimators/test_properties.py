"""What must not change a model, and inputs of awkward shape."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone

from tsvm_lib import SVM, SVR, TSVM

MODELS = [
    SVM(),
    SVM(kernel="linear"),
    SVR(),
    TSVM(),
    *[TSVM(method=name, kernel="rbf") for name in ("progressive", "switching", "cccp")],
]
every_model = pytest.mark.parametrize("model", MODELS, ids=repr)
classifiers = pytest.mark.parametrize("model", MODELS[:2] + MODELS[3:], ids=repr)
few = settings(derandomize=True, max_examples=6, deadline=None, database=None)
seeds = st.integers(0, 10**6)


def target(model, y, n_labels=12):
    return np.where(np.arange(len(y)) < n_labels, y, np.nan) if isinstance(model, TSVM) else y


def output(model, X, y, at, weights=None):
    model = clone(model).set_params(tol=1e-7).fit(X, y, weights)
    return getattr(model, "decision_function", model.predict)(at)


@every_model
@few
@given(seed=seeds)
def test_row_order(model, blobs, seed):
    X, y = blobs(50, seed=seed)
    y, order = target(model, y), np.random.default_rng(seed).permutation(50)
    assert_allclose(output(model, X[order], y[order], X), output(model, X, y, X), atol=1e-4)


@classifiers
@few
@given(seed=seeds, n_classes=st.integers(2, 3))
def test_renamed_classes(model, blobs, seed, n_classes):
    X, y = blobs(50, n_classes=n_classes, seed=seed)
    f, renamed = (output(model, X, target(model, names), X) for names in (y, 10 - 3 * y))
    assert_allclose(renamed, -f if n_classes == 2 else f[:, ::-1], atol=1e-4)


@every_model
@few
@given(seed=seeds)
def test_dense_against_sparse(model, blobs, seed):
    X, y = blobs(50, d=8, seed=seed)
    X, y = X * (np.abs(X) > 1), target(model, y)
    expected, S = output(model, X, y, X), sparse.csr_array(X)
    for train, test in ((S, S), (S, X), (X, S)):
        assert_allclose(output(model, train, y, test), expected, atol=1e-4)


@pytest.mark.parametrize("model", [*MODELS[:3], SVR(nu=0.4), MODELS[-1]], ids=repr)
@few
@given(seed=seeds)
def test_weights_against_repeated_rows(model, blobs, seed):
    X, y = blobs(50, seed=seed)
    y, counts = target(model, y), np.r_[1, 1, np.random.default_rng(seed).integers(0, 4, 48)]
    model = clone(model).set_params(C=1.0)
    repeated = output(model, X.repeat(counts, axis=0), y.repeat(counts), X)
    assert_allclose(output(model, X, y, X, counts), repeated, atol=1e-4)


@every_model
def test_rows_of_zero_weight_are_as_good_as_absent(model, blobs):
    X, y = blobs(60)
    y, kept = target(model, y), np.arange(60) % 5 > 0
    X[~kept] *= 50
    expected = output(model, X[kept], y[kept], X[kept])
    assert_allclose(output(model, X, y, X[kept], kept.astype(float)), expected, atol=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1e-150, 1e-20, 1e20, 1e150])
@pytest.mark.parametrize(
    "model",
    [MODELS[0], *MODELS[2:], SVM(kernel="poly"), SVM(kernel="linear", C=np.inf)],
    ids=repr,
)
def test_the_unit_of_the_features(model, scale, toy):
    X, y, _ = toy
    y = target(model, y)
    assert_allclose(output(model, X * scale, y, X * scale), output(model, X, y, X), atol=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1e-150, 1e-25, 1e25, 1e150])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_the_unit_of_the_features_in_a_larger_problem(kernel, scale, blobs):
    X, y = blobs(900)
    expected = SVM(kernel=kernel).fit(X, y).decision_function(X)
    model = SVM(kernel=kernel, C=scale**-2 if kernel == "linear" else 1).fit(X * scale, y)
    assert_allclose(model.decision_function(X * scale), expected, atol=0.03)


@classifiers
@pytest.mark.parametrize(("d", "gap"), [(1, 5), (3000, 30)])
def test_one_feature_and_far_more_features_than_rows(model, d, gap, blobs):
    X, y = blobs(40, d=d, gap=gap)
    assert_array_equal(clone(model).fit(X, target(model, y)).predict(X), y)


@classifiers
def test_a_hundred_classes(model, blobs):
    X, y = blobs(300, d=40, n_classes=100, gap=30)
    model = clone(model).set_params(**{"n_rounds": 2} if isinstance(model, TSVM) else {})
    assert np.mean(model.fit(X, target(model, y, 200)).predict(X) == y) > 0.99


@every_model
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [0.0, 0.1])
@pytest.mark.parametrize("n", [40, 900])
def test_constant_features_give_the_commonest_label(model, value, n):
    X, y = np.full((n, 3), value), np.minimum(np.arange(n) % 4, 1)
    assert_array_equal(clone(model).fit(X, target(model, y)).predict(X).round(), 1)


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def long_indices(X):
    X = sparse.csr_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def repeated_entries(X):
    X = sparse.csr_array(X)
    return sparse.csr_array((X.data.repeat(2) / 2, X.indices.repeat(2), 2 * X.indptr), X.shape)


@pytest.mark.parametrize("model", [*MODELS[:2], MODELS[-1]], ids=repr)
@pytest.mark.parametrize(
    "layout",
    [read_only, np.asfortranarray, np.float32, np.ndarray.tolist, long_indices, repeated_entries],
)
def test_memory_layouts(model, layout, blobs):
    X, y = blobs(800, gap=2)
    X, y = (X * (np.abs(X) > 1.6)).astype(np.float32).astype(float), target(model, y)
    assert_allclose(output(model, layout(X), y, layout(X)), output(model, X, y, X), atol=1e-4)
