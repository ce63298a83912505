"""Faults that users meet in other semi-supervised tools, for the default and each method."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.svm import SVC

from tsvm_lib import TSVM, PartlyLabeledKFold


@pytest.fixture(params=["default", "progressive", "switching", "cccp"])
def model(request):
    return TSVM() if request.param == "default" else TSVM(method=request.param, kernel="rbf")


def test_score_skips_unlabelled_rows(model, toy):
    X, truth, y = toy
    assert model.fit(X, y).score(X, y) == 1.0
    assert_array_equal(model.transduction_, truth)


@pytest.mark.parametrize("cv", [3, PartlyLabeledKFold(3)], ids=["plain", "ours"])
def test_cross_validation_scores_labelled_rows_only(model, toy, cv):
    X, _, y = toy
    assert_array_equal(cross_val_score(model, X, y, cv=cv, error_score="raise"), 1.0)


def test_grid_search_picks_the_width_that_works(method, toy):
    X, truth, y = toy
    model = TSVM(method=method, kernel="rbf")
    search = GridSearchCV(model, {"gamma": [1e5, 0.3]}, cv=PartlyLabeledKFold(3)).fit(X, y)
    assert (search.best_params_, search.best_score_) == ({"gamma": 0.3}, 1.0)
    assert_array_equal(search.predict(X), truth)


def test_classes_minus_one_and_one(model, toy):
    X, truth, y = toy
    signs = 2 * truth - 1
    assert_array_equal(model.fit(X, np.where(y < 0, np.nan, signs)).transduction_, signs)
    with pytest.raises(ValueError, match="ambiguous.*NaN.*unlabeled=None.*one class"):
        model.fit(X, signs)


@pytest.mark.parametrize("marker", [None, -1, np.nan])
@pytest.mark.parametrize("container", [list, lambda y: np.array(y, object)])
def test_string_classes_come_back(model, toy, marker, container):
    X, truth, y = toy
    given = container([marker if code < 0 else ["cat", "dog"][code] for code in y])
    assert model.fit(X, given).predict(X).tolist() == [["cat", "dog"][code] for code in truth]
    assert model.score(X, given) == 1.0


def test_classes_one_and_two(model, toy):
    X, truth, y = toy
    assert_array_equal(model.fit(X, np.where(y < 0, -1, y + 1)).transduction_, truth + 1)


def test_three_classes(model):
    truth = np.arange(90) % 3
    X = 8 * np.eye(3)[truth] + np.random.default_rng(0).normal(size=(90, 3))
    assert_array_equal(model.fit(X, np.where(np.arange(90) < 12, truth, -1)).transduction_, truth)


@pytest.mark.parametrize("marker", [-1, np.nan])
def test_one_labelled_class_is_refused(model, toy, marker):
    X, _, y = toy
    with pytest.raises(ValueError, match="one class is labelled"):
        model.fit(X, np.where(y == 1, 1, marker))


def test_no_unlabelled_rows_gives_the_supervised_svm(model, blobs):
    X, y = blobs(60)
    model.set_params(C=2.0, tol=1e-6).fit(X, y)
    expected = SVC(C=2.0, tol=1e-8).fit(X, y).decision_function(X)
    assert_allclose(model.decision_function(X), expected, atol=1e-4)


def test_the_pool_is_used_when_both_costs_are_equal(model, toy):
    X, _, y = toy
    stages = list(model.set_params(C=1.0, C_star=1.0).fit(X, y).staged_decision_function(X))
    assert model.history_[-1].n_semi_labeled > 0
    assert np.abs(stages[-1] - stages[0]).max() > 1e-3


def test_new_rows_get_their_own_labels(model, toy):
    X, _, y = toy
    new = [[3, 0], [3, 1], [-3, 0], [2.5, 0], [-2.5, 0]]
    assert model.fit(X, y).predict(new).tolist() == [1, 1, 0, 1, 0]


def test_probabilities_far_from_the_data(model, toy):
    X, _, y = toy
    probabilities = model.fit(X, y).predict_proba([[1e6, 1e6]])
    assert (probabilities >= 0).all()
    assert_allclose(probabilities.sum(), 1)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("per_class", [1, 2])
def test_probabilities_agree_with_predict_on_very_few_labels(model, blobs, n_classes, per_class):
    X, y = blobs(60, n_classes=n_classes, gap=2)
    model.fit(X, np.where(np.arange(60) < per_class * n_classes, y, np.nan))
    probabilities = model.predict_proba(X)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(X))


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_sparse_input_gives_the_dense_result(model, toy, layout):
    X, _, y = toy
    expected = model.fit(X, y).decision_function(X)
    assert_allclose(model.fit(layout(X), y).decision_function(layout(X)), expected, atol=1e-3)


def test_ten_thousand_unlabelled_rows(model, blobs):
    X, y = blobs(10_020, gap=3)
    model.fit(X, np.where(np.arange(len(y)) < 20, y, np.nan))
    assert np.mean(model.transduction_ == y) > 0.98
