"""With more than two classes, `SVM` is libsvm's one against one."""

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.svm import SVC

from tsvm_lib import SVM, TSVM, hide_labels
from tsvm_lib.estimators import one_against_one, svm


def assert_same_answers(ours, theirs, X):
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3)
    assert_array_equal(ours.predict(X), theirs.predict(X))
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-3)


@pytest.mark.parametrize("solver", ["smo", "chunking", "cvxpy-dual"])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "precomputed", laplacian_kernel])
def test_every_kernel_and_solver(kernel, solver, blobs):
    (X, y), (new, _) = blobs(60, n_classes=4, gap=2), blobs(50, seed=1)
    if kernel == "precomputed":
        X, new = laplacian_kernel(X), laplacian_kernel(new, X)
    names = np.array(["d", "a", "c", "b"])[y]
    ours = SVM(3, kernel, solver=solver, tol=1e-6).fit(X, names)
    theirs = SVC(C=3, kernel=kernel, tol=1e-8).fit(X, names)
    assert_same_answers(pickle.loads(pickle.dumps(ours)), theirs, new)


@pytest.mark.parametrize("solver", ["smo", "cvxpy-primal"])
def test_attributes_have_a_row_for_each_pair(solver, blobs):
    X, y = blobs(100, n_classes=5, gap=2)
    X += 3
    ours = SVM(kernel="linear", solver=solver, tol=1e-6).fit(X, y)
    theirs = SVC(kernel="linear", tol=1e-8).fit(X, y)
    assert_same_answers(ours, theirs, X)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)
    assert_allclose(ours.dual_coef_ @ ours.support_vectors_, theirs.coef_, atol=1e-3)
    assert len(ours.certificates_) == len(ours.n_iter_) == 10
    if solver == "smo":  # an interior-point method leaves no coefficient at exactly 0
        assert_array_equal(ours.support_, theirs.support_)
        assert_array_equal(ours.n_support_, theirs.n_support_)


def test_tied_votes_go_to_the_earliest_class(blobs, monkeypatch):
    monkeypatch.setattr(one_against_one, "MAX_PAIR_VALUES", 1000)
    (X, y), (new, _) = blobs(120, n_classes=6, gap=0.5), blobs(300, seed=1)
    ours, theirs = SVM(tol=1e-7).fit(X, y), SVC(tol=1e-7).fit(X, y)
    assert (theirs.predict(new) != theirs.decision_function(new).argmax(axis=1)).any()
    assert_same_answers(ours, theirs, new)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("room_for_w", [0, 10**6])
def test_sparse_rows(kernel, room_for_w, blobs, monkeypatch):
    monkeypatch.setattr(svm, "MAX_MADE_DENSE", room_for_w)
    X, y = blobs(80, d=200, n_classes=6, gap=8)
    X[np.abs(X) < 2] = 0
    ours = SVM(kernel=kernel, tol=1e-7).fit(sparse.csr_array(X), y)
    theirs = SVC(kernel=kernel, tol=1e-8).fit(X, y)
    assert_same_answers(ours, theirs, X)
    assert_allclose(ours.decision_function(sparse.csr_array(X)), ours.decision_function(X))
    if kernel == "linear":
        assert_allclose(ours.coef_.toarray(), theirs.coef_, atol=1e-5)


@pytest.mark.parametrize("class_weight", [None, {0: 0.3, 2: 4.0}])
def test_class_and_sample_weights(class_weight, blobs):
    X, y = blobs(80, n_classes=4, gap=2)
    weights = np.random.default_rng(0).uniform(0.1, 3, 80)
    shared = {"gamma": 0.3, "tol": 1e-7, "class_weight": class_weight}
    assert_same_answers(SVM(**shared).fit(X, y, weights), SVC(**shared).fit(X, y, weights), X)


def test_classes_of_weight_zero_are_never_predicted(blobs):
    X, y = blobs(80, n_classes=4, gap=3)
    assert set(SVM(class_weight={0: 0, 2: 0}).fit(X, y).predict(X)) == {1, 3}


def test_a_class_between_two_others_is_found_by_lines():
    y = np.arange(30) % 3
    X = np.c_[3.0 * y, np.zeros(30)] + np.random.default_rng(0).normal(0, 0.3, (30, 2))
    assert SVM(np.inf, "linear").fit(X, y).score(X, y) == 1


def test_memory_does_not_grow_with_pairs_times_rows(blobs):
    X, y = blobs(3000, n_classes=60, gap=8)
    SVM().fit(X[:200], y[:200] % 3).predict(X[:5])  # imports and compilation are not counted
    tracemalloc.start()
    model = SVM().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(model.intercept_) * len(X) / 3


def test_a_transductive_baseline_is_one_against_all(blobs):
    X, y = blobs(80, n_classes=4, gap=2)
    assert TSVM().fit(X, hide_labels(y, 20)).baseline_.intercept_.shape == (4,)
