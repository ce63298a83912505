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


@pytest.mark.parametrize("y", [np.repeat([-1, 1, 2], [60, 37, 3]), np.repeat(["a", "b"], [97, 3])])
def test_hiding_labels(y):
    small, large = hide_labels(y, 10, seed=1), hide_labels(y, 30, seed=1)
    kept = pd.notna(small)
    assert kept.sum() == 10
    assert small[kept].tolist() == y[kept].tolist() == large[kept].tolist()
    assert min(np.sum(y[kept] == name) for name in set(y)) >= 2
    assert_array_equal(kept, pd.notna(hide_labels(y, 10, seed=1)))
    assert (kept != pd.notna(hide_labels(y, 10, seed=2))).any()


def test_stratified_hiding_keeps_the_shares():
    partial = hide_labels(np.repeat([0, 1], [80, 20]), 20, stratified=True)
    assert (np.sum(partial == 0), np.sum(partial == 1)) == (16, 4)


@pytest.mark.parametrize("n_labels", [3, 101, 0.1])
def test_an_impossible_budget_is_refused(n_labels):
    with pytest.raises(ValueError, match="from 4 .* to 100"):
        hide_labels(np.arange(100) % 2, n_labels)


def test_the_splitter_holds_out_labelled_rows_and_always_trains_on_the_pool():
    y = np.r_[np.repeat([-1, 1], 6), 2, np.full(20, np.nan)]
    folds = list(PartlyLabeledKFold(3).split(np.zeros((33, 1)), y))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(12))
    for train, test in folds:
        assert sorted(y[test]) == [-1, -1, 1, 1]
        assert sorted([*train, *test]) == list(range(33))
    with pytest.raises(ValueError, match="n_splits"):
        list(PartlyLabeledKFold(13).split(np.zeros((33, 1)), y))


def test_a_groups_labels_are_held_out_together():
    groups = np.arange(60) // 4
    y = np.r_[np.arange(40) // 4 % 2, [2] * 4, [np.nan] * 16]  # class 2 has a single group
    folds = list(PartlyLabeledKFold(3).split(np.zeros((60, 1)), y, groups))
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(40))
    assert all(set(groups[train]).isdisjoint(groups[held]) for train, held in folds)
