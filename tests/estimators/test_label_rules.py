"""Which rows count as unlabelled, and the helpers that hide and split labels."""

from collections import UserDict
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import KFold, cross_val_score

from tsvm_lib import SVM, TSVM, PartlyLabeledKFold, hide_labels


@pytest.mark.parametrize(
    ("dtype", "names"),
    [
        ("Int64", [-1, 5]),
        ("Float64", [-1.0, 1.0]),
        ("boolean", [False, True]),
        ("string", ["-1", "b"]),
        ("str", ["a", "b"]),
        ("category", ["a", "b"]),
        ("category", [3, 7]),
        (object, [-1, 1]),
    ],
)
def test_missing_values_in_a_series_mark_the_pool(toy, dtype, names):
    X, truth, y = toy
    given = pd.Series([None if code < 0 else names[code] for code in y], dtype=dtype)
    model = TSVM(kernel="rbf").fit(X, given)
    assert model.transduction_.tolist() == [names[code] for code in truth]
    assert model.score(X, given) == 1.0


@pytest.mark.parametrize(("marker", "names"), [(0, [-1, 1]), ("?", ["a", "b"]), (255, [0, 1])])
def test_another_marker(toy, marker, names):
    X, truth, y = toy
    given = np.array([*names, marker])[y]
    model = TSVM(kernel="rbf", unlabeled=marker).fit(X, given)
    assert model.transduction_.tolist() == [names[code] for code in truth]
    assert model.score(X, given) == 1.0


def test_minus_one_that_became_text_still_marks_the_pool(toy):
    X, _, y = toy
    assert TSVM().fit(X, np.array(["a", "b", -1])[y]).classes_.tolist() == ["a", "b"]


def test_minus_one_in_unsigned_labels_is_refused(toy):
    X, _, y = toy
    with pytest.raises(ValueError, match="unlabeled=255"):
        TSVM().fit(X, y.astype(np.uint8))


@pytest.mark.filterwarnings("error")
def test_mostly_minus_one_beside_zero_and_one_is_silent(toy):
    X, truth, y = toy
    assert_array_equal(TSVM().fit(X, y).transduction_, truth)
    assert_array_equal(cross_val_score(TSVM(), X, y, cv=PartlyLabeledKFold(3)), 1.0)
    assert TSVM(unlabeled=None).fit(X, y).classes_.tolist() == [-1, 0, 1]


@pytest.mark.parametrize("kind", [int, float, str, object])
def test_mostly_zero_beside_minus_one_and_one_needs_its_marker_named(toy, kind):
    X, _, y = toy
    given = np.array([-1, 1, 0])[y].astype(kind)
    with pytest.raises(ValueError, match="mostly 0.*unlabeled=0"):
        TSVM().fit(X, given)
    with pytest.raises(ValueError, match="mostly 0.*unlabeled=0"):
        next(PartlyLabeledKFold(3).split(X, given))
    scores = cross_val_score(TSVM(unlabeled=0), X, given, cv=PartlyLabeledKFold(3, unlabeled=0))
    assert_array_equal(scores, 1.0)


def test_minus_one_zero_and_one_with_no_majority_warn(toy):
    X, truth, _ = toy
    with pytest.warns(UserWarning, match="SVMlight.*three classes"):
        model = TSVM().fit(X, np.where(np.arange(60) < 40, truth, -1))
    assert_array_equal(model.transduction_, truth)


@pytest.mark.parametrize(
    ("dtype", "names"),
    [
        *[(dtype, [False, True]) for dtype in (bool, "boolean", object, "category")],
        *[(dtype, [3, 7]) for dtype in ("Int64", "uint8", object, "category")],
        *[(dtype, ["no", "yes"]) for dtype in ("string", object, "category")],
    ],
)
def test_hidden_labels_of_any_type_can_be_scored(toy, dtype, names):
    X, truth, _ = toy
    partial = hide_labels(pd.Series([names[code] for code in truth], dtype=dtype), 12)
    model, folds = TSVM(kernel="rbf"), PartlyLabeledKFold(2)
    assert_array_equal(cross_val_score(model, X, partial, cv=folds, scoring="accuracy"), 1.0)


@pytest.mark.parametrize("container", [pd.Series, MappingProxyType, UserDict])
@pytest.mark.parametrize("names", [[0, 1], ["a", "b"], [False, True]])
def test_priors_and_class_weights_go_by_class_and_not_by_position(toy, container, names):
    X, truth, y = toy
    by_class = container({names[1]: 0.75, names[0]: 0.25})
    given = np.array([*names, None], object)[y]
    model = TSVM(kernel="rbf", class_prior=by_class).fit(X, given)
    assert model.class_prior_.tolist() == [0.25, 0.75]
    svm = SVM(C=0.01, class_weight=by_class).fit(X, np.array(names)[truth])
    assert set(svm.predict(X)) == {names[1]}


def test_a_prior_from_the_counts_of_a_column(toy):
    X, _, y = toy
    column = pd.Series(pd.Categorical([1, 1, 1, 0], categories=[0, 1, 2]))
    model = TSVM(class_prior=column.value_counts(normalize=True)).fit(X, y)
    assert model.class_prior_.tolist() == [0.25, 0.75]
    with pytest.raises(ValueError, match="each class once"):
        TSVM(class_prior=pd.Series([0.5, 0.2, 0.5], [0, 1, 1])).fit(X, y)


def test_a_fold_without_nan_keeps_its_class_minus_one(toy):
    X, truth, y = toy
    signs = 2 * truth - 1
    given = np.where(y < 0, np.nan, signs)
    assert TSVM().fit(X, given).score(X[:4], [-1, -1, -1, -1]) == 0.5
    assert_array_equal(cross_val_score(TSVM(), X, given, cv=PartlyLabeledKFold(3)), 1.0)


def test_a_fold_without_labels_is_not_scored(toy):
    X, _, y = toy
    with pytest.raises(ValueError, match="PartlyLabeledKFold"):
        cross_val_score(TSVM(), X[::-1], y[::-1], cv=KFold(3), error_score="raise")


def test_given_labels_are_kept_and_score_takes_weights(toy):
    X, _, y = toy
    y[0] = 1  # a wrong label, deep in the other blob
    model = TSVM(kernel="linear").fit(X, y)
    assert (model.transduction_[0], model.predict(X[:1])[0]) == (1, 0)
    assert model.score(X, y, sample_weight=np.r_[11, np.ones(59)]) == 0.5


def test_the_supervised_svm_takes_minus_one_as_a_class(toy):
    X, truth, _ = toy
    assert_array_equal(SVM().fit(X, 2 * truth - 1).predict(X), 2 * truth - 1)
