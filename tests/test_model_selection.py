"""Hiding labels, and splitting them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from tsvm_lib import PartlyLabeledKFold, hide_labels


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
