"""The estimators behave as scikit-learn's own do."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_html_repr
from sklearn.utils.estimator_checks import parametrize_with_checks

from tsvm_lib import SVM, SVR, TSVM, PartlyLabeledKFold


def expected_failures(model):
    if isinstance(model, TSVM):
        return {"check_classifiers_classes": "-1 marks unlabelled rows"}
    return {}


@parametrize_with_checks(
    [SVM(), SVR(), TSVM(), TSVM(method="progressive", kernel="rbf")],
    expected_failed_checks=expected_failures,
    xfail_strict=True,
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kernel", ["auto", "linear", "rbf", "precomputed"])
def test_pickling_and_cloning(method, kernel, toy):
    X, _, y = toy
    X = X @ X.T if kernel == "precomputed" else X
    model = TSVM(method=method, kernel=kernel).fit(X, y)
    for copy in (pickle.loads(pickle.dumps(model)), clone(model).fit(X, y)):
        assert_array_equal(copy.predict_proba(X), model.predict_proba(X))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", [SVM(), SVR(), TSVM()], ids=repr)
def test_data_frames(model, toy):
    X, truth, y = toy
    target = np.where(y < 0, np.nan, y) if isinstance(model, TSVM) else truth
    frame = pd.DataFrame(X, columns=["a", "b"], index=np.arange(60)[::-1])
    expected = clone(model).fit(X, target).predict(X)
    model.fit(frame, pd.Series(target, frame.index))
    assert_allclose(model.predict(frame), expected)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[["b", "a"]])


def test_grid_search_over_a_pipeline(toy):
    X, truth, y = toy
    names = np.array(["no", "yes", None])
    pipeline = make_pipeline(StandardScaler(), TSVM())
    search = GridSearchCV(pipeline, {"tsvm__kernel": ["auto", "linear"]}, cv=PartlyLabeledKFold(3))
    assert search.fit(X, names[y]).best_score_ == 1.0
    assert_array_equal(search.predict(X), names[truth])


def test_cross_validation_cuts_a_precomputed_kernel_both_ways(toy):
    X, _, y = toy
    scores = cross_val_score(TSVM(kernel="precomputed"), X @ X.T, y, cv=PartlyLabeledKFold(3))
    assert_array_equal(scores, 1.0)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_a_model_does_not_change_with_its_training_array(kernel, blobs):
    X, y = blobs(40)
    original, model = X.copy(), SVM(kernel=kernel).fit(X, y)
    assert_array_equal(X, original)
    expected = model.decision_function(original)
    X[:] = 0
    assert_array_equal(model.decision_function(original), expected)


@pytest.mark.parametrize("kernel", ["auto", "rbf"])
def test_showing_a_model_fits_nothing(kernel, blobs, monkeypatch):
    X, y = blobs(80)
    model = TSVM("switching", kernel, class_prior=pd.Series([0.2, 0.8]))
    model.fit(X, np.where(np.arange(80) < 20, y, np.nan))
    with monkeypatch.context() as patch:
        patch.setattr(TSVM, "fit", lambda *args: pytest.fail("The display ran a fit."))
        for shown in (model, make_pipeline(model)):
            assert "TSVM" in estimator_html_repr(shown)
    assert model.gain_.disagreement > 0
    assert "gain_" in dir(model)


def shared_symbols(A, B):
    """Needs integers, since it indexes by them, and lists, since it joins them."""
    A, B = (np.array([np.bincount(row + [0], minlength=6) for row in rows]) for rows in (A, B))
    return A @ B.T


@pytest.mark.parametrize("estimator", [SVM, TSVM])
@pytest.mark.parametrize("last", [[4, 5, 5], [4, 5, 5, 4, 5]])
def test_fit_settles_that_lists_of_integers_are_objects(estimator, last):
    model = estimator(kernel=shared_symbols).fit([[1, 2, 1], [2, 2, 1], [5, 4, 4], last], [*"aabb"])
    assert model.predict([[1, 1, 2, 2]]).tolist() == ["a"]
    assert model.predict([[5, 4], [2, 1]]).tolist() == ["b", "a"]
    assert model.predict([[5, 4, 4, 4], [2, 1]]).tolist() == ["b", "a"]


def test_a_kernel_function_that_needs_arrays_still_gets_a_table():
    model = SVM(kernel=lambda A, B: A @ B.T).fit([[0, 1], [0, 2], [3, 0], [4, 0]], [*"aabb"])
    assert model.predict([[5, 0]]).tolist() == ["b"]
    with pytest.raises(ValueError, match="expecting 2 features"):
        model.predict([[5, 0, 1]])
