"""Choosing rows, allowing for the choice, and measuring accuracy afterwards."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import expit

from tsvm_lib import TSVM
from tsvm_lib.review import checks, reweighting
from tsvm_lib.review.held_out import HeldOut
from tsvm_lib.review.selection import choose_rows, greedy_medoids


@settings(derandomize=True, deadline=None, max_examples=30)
@given(seed=st.integers(0, 1000))
def test_each_medoid_is_the_best_by_brute_force(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(25, 2))
    distances, nearest, weight = cdist(X, X) ** 2, 5 * rng.random(25), rng.random(25)
    for chosen in greedy_medoids(distances, nearest, weight, 6):
        totals = np.minimum(nearest, distances) @ weight
        assert totals[chosen] == pytest.approx(totals.min())
        nearest = np.minimum(nearest, distances[chosen])


def test_chosen_rows_are_unsure_and_spread_along_the_boundary():
    X = np.random.default_rng(0).uniform(-1, 1, (800, 2))
    chosen = choose_rows(X, np.arange(20), np.arange(20, 800), 6, margins=np.abs(X[:, 0]))
    assert np.median(np.abs(X[chosen, 0])) < 0.15
    assert np.ptp(X[chosen, 1]) > 1  # of 2


def test_the_random_sample_survives_a_skipped_row_and_ignores_chosen_ones():
    is_labeled = np.isin(np.arange(100), [0, 1, 2, 3, 5, 6, 40, 41, 77])
    assert checks.random_sample(np.arange(100), is_labeled).tolist() == [0, 1, 2, 3, 5, 6]
    assert len(checks.random_sample(np.arange(100)[::-1], is_labeled)) == 0


@pytest.mark.parametrize("n_random", [0, 20, 200])
def test_the_interval_covers_the_truth_though_chosen_rows_are_harder(n_random):
    rng, covered, naive = np.random.default_rng(0), [], []
    for _ in range(40):
        log_odds = np.abs(rng.normal(0, 2.5, 2000))
        is_random = np.arange(60 + n_random) >= 60
        rows = np.r_[np.argsort(log_odds)[:300:5], np.arange(n_random)]
        true_odds = log_odds + rng.normal(0, 0.7)  # the confidence is off
        is_right = rng.random(len(rows)) < expit(true_odds[rows] - 0.4 * ~is_random)
        p = np.column_stack([expit(-log_odds[rows]), expit(log_odds[rows])])
        held_out = HeldOut(rows, is_right.astype(int), p, 0.0, np.ones(len(rows)))
        accuracy = checks.accuracy_after_choosing(held_out, is_random, expit(log_odds))
        truth = np.mean(rng.random(2000) < expit(true_odds))
        covered.append(accuracy.low <= truth <= accuracy.high)
        naive.append(is_right.mean() - truth)
    assert np.mean(covered) >= 0.8
    assert np.mean(naive) < -0.04
    assert accuracy.high - accuracy.low < (0.15 if n_random == 200 else 0.5)


def test_cell_sizes_count_the_nearest_rows_and_copies_share_them():
    X = np.array([0, 0, 10, 1, 2, 3, 4, 9.0])[:, None]
    assert reweighting.cell_sizes(X, np.arange(3), np.arange(3, 8)).tolist() == [3, 3, 2]


def test_hard_labels_are_noticed_and_random_or_quota_labels_are_not():
    rng = np.random.default_rng(0)
    y = (rng.random(800) < 0.2).astype(int)
    X = rng.normal(size=(800, 3)) + np.outer(y, [3, 0, 0])
    labeled = {
        "random": np.arange(80),
        "quota": np.r_[np.flatnonzero(y == 0)[:40], np.flatnonzero(y == 1)[:40]],
        "hard": np.r_[:20, np.argsort(np.abs(X[:, 0] - 2))[:60]],
    }
    noticed = {}
    for name, rows in labeled.items():
        partial = np.where(np.isin(np.arange(800), rows), y, -1)
        noticed[name] = reweighting.labels_seem_chosen(model := TSVM().fit(X, partial))
    assert noticed == {"random": False, "quota": False, "hard": True}
    refitted = reweighting.refit_with_weights(model, X, partial, None)
    assert refitted.class_prior_[1] == pytest.approx(y.mean(), abs=0.06)
    assert y[rows].mean() > y.mean() + 0.1


def test_labels_that_are_alone_in_their_class_lower_the_expected_accuracy():
    held_out = HeldOut(np.arange(30), np.ones(30), np.tile([0.1, 0.9], (30, 1)), 0.0, np.ones(30))
    arguments = held_out, np.ones(30, bool), np.full(1000, 0.9)
    assert checks.accuracy_after_choosing(*arguments).estimate > 0.95
    halved = checks.accuracy_after_choosing(*arguments, [True] * 30)
    assert halved.estimate == pytest.approx(0.5, abs=0.05)


def test_labels_that_follow_the_marks_are_told_from_random_ones():
    rng = np.random.default_rng(0)
    X, queue, everything = rng.normal(size=(400, 3)), rng.permutation(400), np.arange(400)
    labeled = {
        "random": np.arange(60),
        "all": everything,
        "first batch": choose_rows(X, everything[:0], everything, 20),
        "checks": np.r_[:60, queue[:5]],
    }
    follow = [
        name
        for name, rows in labeled.items()
        if reweighting.labels_follow_marks(X, np.isin(everything, rows), queue)
    ]
    assert follow == ["first batch", "checks"]
