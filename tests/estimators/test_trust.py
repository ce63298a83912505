"""Confidence, `accuracy_`, groups and class weights: how far a fitted TSVM can be trusted."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_classification
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import SVC

from tsvm_lib import TSVM, hide_labels


def test_confidence_grows_with_the_labels_behind_it():
    X, y = make_blobs(400, centers=[[-5, 0], [5, 0]], random_state=0)
    highest = [TSVM().fit(X, hide_labels(y, n, 0, 1)).predict_proba(X).max() for n in (2, 10, 100)]
    assert highest[0] < 0.95
    assert highest[0] < highest[1] < highest[2] > 0.97


@pytest.mark.parametrize("spread", [0.3, 3.5])
def test_confidence_matches_accuracy_with_a_hundred_classes(spread):
    X, y = make_blobs(1000, 10, centers=100, cluster_std=spread, random_state=0)
    partial = hide_labels(y, 300, min_per_class=3)
    model, pool = TSVM().fit(X, partial), np.isnan(partial)
    confidence = model.label_distributions_[pool].max(axis=1).mean()
    assert confidence == pytest.approx(model.score(X[pool], y[pool]), abs=0.12)


@pytest.mark.parametrize("settings", [{}, {"method": "progressive", "kernel": "rbf"}])
def test_the_expected_accuracy_tells_good_models_from_poor_ones(settings):
    covered, estimates = [], {}
    for seed in range(12):
        noise = [0, 0.3, 1][seed % 3]
        X, y = make_classification(300, 6, flip_y=noise, class_sep=2, random_state=seed)
        partial = hide_labels(y, 40, seed)
        model, pool = TSVM(**settings).fit(X, partial), np.isnan(partial)
        covered.append(model.accuracy_.low <= model.score(X[pool], y[pool]) <= model.accuracy_.high)
        estimates.setdefault(noise, []).append(model.accuracy_.estimate)
    assert sum(covered) >= 10
    assert min(estimates[0]) > 0.8 > 0.7 > np.mean(estimates[1])


def clumped(seed, n_clumps=16, size=10):
    """Overlapping classes, whose first rows come in tight clumps."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(600, 8))
    y = (X[:, :3].sum(axis=1) + rng.normal(size=600) > 0) * 1
    rows = np.r_[np.arange(n_clumps).repeat(size), n_clumps:600]
    X, y = X[rows] + 0.05 * rng.normal(size=(len(rows), 8)), y[rows]
    return X, y, np.where(rows < n_clumps, y, np.nan), rows


def test_clumped_labels_do_about_as_well_as_their_centres_and_do_not_flatter():
    losses, covered = [], []
    for seed in range(6):
        X, y, partial, rows = clumped(seed)
        pool, (_, centres) = np.isnan(partial), np.unique(rows, return_index=True)
        model, alone = TSVM().fit(X, partial), TSVM().fit(X[centres], partial[centres])
        accuracy = model.score(X[pool], y[pool])
        losses.append(alone.score(X[pool], y[pool]) - accuracy)
        covered.append(model.accuracy_.low <= accuracy <= model.accuracy_.high)
    assert np.mean(losses) < 0.03  # a draw's own noise is 3 points
    assert sum(covered) >= 5


@pytest.mark.parametrize("settings", [{}, {"method": "cccp", "kernel": "rbf"}])
def test_given_groups_are_held_out_together(settings):
    """A patient's rows are alike, labelled or not, and the class is a matter of chance."""
    rng = np.random.default_rng(0)
    patient = np.arange(300) % 30
    X = 3 * rng.normal(size=(30, 5))[patient] + 0.5 * rng.normal(size=(300, 5))
    partial = np.where(np.arange(300) < 90, patient % 2, np.nan)
    names = pd.Series([f"patient {number}" for number in patient]).where(~np.isnan(partial))
    assert TSVM(**settings).fit(X, partial).accuracy_.estimate > 0.85
    assert TSVM(**settings).fit(X, partial, groups=names).accuracy_.estimate < 0.7


def test_one_group_leaves_nothing_to_hold_out_and_too_few_are_refused(toy):
    X, y = toy[:2]
    accuracy = TSVM().fit(X, y, groups=np.zeros(len(y))).accuracy_
    assert (accuracy.low, accuracy.high) == (0, 1)
    with pytest.raises(ValueError, match=f"one value for each of the {len(y)} rows"):
        TSVM().fit(X, y, groups=[1, 2])


def test_balanced_class_weights_find_the_rare_class():
    scores = []
    for seed in range(5):
        X, y = make_classification(900, 10, weights=[0.92], class_sep=0.8, random_state=seed)
        partial = hide_labels(y, 100, seed, min_per_class=3)
        pool = np.isnan(partial)
        svc = SVC(class_weight="balanced").fit(X[~pool], y[~pool])
        models = TSVM(class_weight="balanced").fit(X, partial), TSVM().fit(X, partial), svc
        scores.append([balanced_accuracy_score(y[pool], m.predict(X[pool])) for m in models])
    balanced, unweighted, peer = np.mean(scores, axis=0)
    assert balanced >= max(peer, unweighted + 0.02)


@pytest.mark.parametrize("method", ["progressive", "cccp"])
def test_class_weights_multiply_the_labelled_rows_weights(method, blobs):
    X, y = blobs(80, gap=1)
    partial = hide_labels(np.array(["no", "yes"])[y], 20)
    settings = {"method": method, "kernel": "rbf", "C": 1, "class_prior": [0.5, 0.5], "gamma": 0.5}
    model = TSVM(class_weight={"yes": 4}, **settings).fit(X, partial)
    by_hand = TSVM(**settings).fit(X, partial, np.where(partial == "yes", 4, 1))
    np.testing.assert_allclose(model.decision_function(X), by_hand.decision_function(X))
    assert 0 < model.accuracy_.low < model.accuracy_.estimate
    with pytest.raises(ValueError, match="positive"):
        TSVM(class_weight={"yes": 0}).fit(X, partial)
