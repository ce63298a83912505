"""What `TSVM()` promises with no tuning: it gains where it can, and does little harm elsewhere."""

import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs, make_circles, make_classification, make_moons
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import brier_score_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from tsvm_lib import TSVM, datasets, hide_labels
from tsvm_lib.estimators import tuned
from tsvm_lib.experiments import load_problems
from tsvm_lib.kernels import make_kernel
from tsvm_lib.tuning import calibration, study


def errors(X, y, partial, **settings):
    """The pool's error under the default, and under scikit-learn's SVC on the same labels."""
    pool = np.isnan(partial)
    ours = TSVM(**settings).fit(X, partial).transduction_
    plain = SVC(C=10).fit(X[~pool], y[~pool]).predict(X)
    return np.mean(ours[pool] != y[pool]), np.mean(plain[pool] != y[pool])


def mean_errors(X, y, n_labels, n_draws=5, **settings):
    draws = [errors(X, y, hide_labels(y, n_labels, seed), **settings) for seed in range(n_draws)]
    return np.mean(draws, axis=0)


def table(name, n_rows=500):
    data = load_problems(name, max_rows=n_rows)[0]
    return data.X, data.y


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", [make_moons, lambda **k: make_circles(factor=0.5, **k)])
def test_one_label_a_class_follows_curved_clusters(make, seed):
    X, y = make(n_samples=400, noise=0.05, random_state=seed)
    assert errors(X, y, hide_labels(y, 2, seed, min_per_class=1))[0] < 0.01


@pytest.mark.parametrize(("name", "n_labels"), [("pendigits", 50), ("spambase", 30), ("wdbc", 30)])
def test_beats_the_plain_svm_where_the_pool_has_shape(name, n_labels):
    ours, plain = mean_errors(*table(name, 800), n_labels, n_draws=3)
    assert ours < 0.85 * plain


@pytest.mark.parametrize("kernel", ["auto", "rbf"])
@pytest.mark.parametrize("gap", [0, 3])
def test_about_the_svm_when_clusters_are_absent_or_misleading(gap, kernel):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 5))
    y = (X[:, 3] + X[:, 4] > 0) * 1
    X[:, :3] += gap * rng.choice([-1, 1], (400, 1))
    ours, plain = mean_errors((X - X.mean(axis=0)) / X.std(axis=0), y, 30, kernel=kernel)
    assert ours < plain + 0.02


def test_a_category_is_not_taken_for_the_classes_clusters():
    X, y = table("wine")
    X = np.c_[X[:, [0, 1, 6, 10, 12]], np.eye(3)[X[:, 4].argsort().argsort() * 3 // 178]]
    ours, plain = np.transpose([errors(X, y, hide_labels(y, 12, seed)) for seed in range(12)])
    assert ours.mean() < 0.75 * plain.mean()
    assert np.max(ours - plain) < 0.03


def test_overlapping_classes_are_not_forced_apart():
    rng = np.random.default_rng(0)
    X = np.exp(rng.normal(size=(400, 3)) * [0.3, 0.3, 1])
    y = (rng.random(400) < 0.15 + 0.3 * (X[:, 2] > 2)) * 1
    ours, plain = mean_errors((X - X.mean(axis=0)) / X.std(axis=0), y, 30, n_draws=10)
    assert ours < plain + 0.005


def test_pool_with_other_class_shares_than_the_labels():
    X, y = make_blobs([450, 50], centers=[[-2, 0], [2, 0]], random_state=0, shuffle=False)
    partial = np.full(500, np.nan)
    partial[:10], partial[-10:] = 0, 1
    ours, plain = errors(X, y, partial)
    forced = errors(X, y, partial, method="switching", kernel="rbf")[0]
    assert ours < plain + 0.02 < 0.2 < forced


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_loop_follows_the_pools_class_shares(n_classes):
    sizes = [700] + [40] * (n_classes - 1)
    X, y = make_blobs(sizes, centers=1.5 * np.eye(4)[:n_classes], random_state=0)
    before, after = [], []
    for seed in range(4):
        partial = hide_labels(y, 20 * n_classes, seed, min_per_class=20)
        model, pool = TSVM().fit(X, partial), np.isnan(partial)
        first, *_, last = model.staged_predict(X[pool])
        np.testing.assert_array_equal(last, model.transduction_[pool])
        np.testing.assert_array_equal(last, model.predict_proba(X[pool]).argmax(axis=1))
        before.append(np.mean(first != y[pool]))
        after.append(np.mean(last != y[pool]))
    assert np.mean(after) < 0.6 * np.mean(before)


def test_thresholds_on_a_few_columns_are_learned_as_well_as_by_a_forest():
    rng = np.random.default_rng(0)
    X = rng.exponential(size=(600, 15))
    y = ((X[:, 0] > 0.4) & (X[:, 1] < 1.2)) * 1
    partial = hide_labels(y, 80)
    pool = np.isnan(partial)
    forest = RandomForestClassifier(random_state=0).fit(X[~pool], y[~pool])
    assert TSVM().fit(X, partial).score(X[pool], y[pool]) > forest.score(X[pool], y[pool]) - 0.01


def far_classes(n_features, n_labels, n_pool, distance, seed, noise="normal"):
    """Classes of unit spread in a row, with so many labelled and unlabelled rows of each."""
    rng, classes = np.random.default_rng(seed), np.arange(len(n_labels))
    y = np.r_[classes.repeat(n_labels), classes.repeat(n_pool)]
    shape = len(y), n_features
    X = rng.normal(size=shape) if noise == "normal" else rng.uniform(-1.7, 1.7, shape)
    X[np.arange(len(y)), y % n_features] += distance / np.sqrt(2) * (1 + y // n_features)
    return X, y, np.where(np.arange(len(y)) < sum(n_labels), y, np.nan)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("n_features", "n_labels", "n_pool", "distance", "noise"),
    [
        (2, [20, 20], [480, 0], 8, "normal"),
        (50, [20, 20], [0, 300], 8, "normal"),
        (5, [20, 20], [297, 3], 8, "uniform"),
        (10, [4, 4], [300, 0], 12, "normal"),
        (3, [40, 6], [0, 40], 9, "uniform"),
        (6, [10, 10, 10], [150, 150, 0], 9, "normal"),
        (8, [8, 8, 8, 8, 8], [0, 0, 300, 0, 0], 9, "normal"),
    ],
)
def test_a_pool_that_lacks_a_class_is_not_split(
    n_features, n_labels, n_pool, distance, noise, seed
):
    X, y, partial = far_classes(n_features, n_labels, n_pool, distance, seed, noise)
    model = TSVM().fit(X, partial)
    np.testing.assert_array_equal(model.transduction_, y)
    assert model.label_distributions_[np.isnan(partial)].max(axis=1).mean() > 0.88
    np.testing.assert_array_equal(model.label_shift_ < 0.2, np.less(n_pool, 10))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("n_features", "n_labels"), [(2, 1), (10, 1), (50, 2)])
def test_a_missing_class_is_noticed_from_a_label_or_two(n_features, n_labels, seed):
    X, y, partial = far_classes(n_features, [n_labels] * 2, [400, 0], 10, seed)
    model = TSVM().fit(X, partial)
    assert model.label_shift_.tolist() == [1, 0]
    assert np.mean(model.transduction_ != y) < 0.01


def test_a_missing_class_is_noticed_in_mixed_units():
    X, y, partial = far_classes(6, [15, 15], [300, 0], 10, seed=0)
    model = TSVM().fit(X * np.geomspace(1, 1e4, 6), partial)
    assert np.mean(model.transduction_ != y) < 0.01


def test_labels_drawn_at_random_show_no_shift():
    X, y = table("wdbc", 300)
    for seed in range(5):
        assert TSVM().fit(X, hide_labels(y, 20, seed)).label_shift_.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("p", "expected"),
    [
        ([[0.2, 0.8], [0.5, 0.5]], [[-0.6, 0.6], [0, 0]]),
        ([[0.4, 0.35, 0.25], [0.1, 0.45, 0.45]], [[1 / 15, -1 / 15, -3 / 13], [-7 / 11, 0, 0]]),
    ],
)
def test_the_guess_sets_each_class_against_its_strongest_rival(p, expected, monkeypatch):
    monkeypatch.setattr(calibration, "calibrate", lambda evidence: np.array)
    labels = SimpleNamespace(distinct_of=np.array([0, -1, 1, -1]))
    guess = calibration.expected_labels(SimpleNamespace(pool_scores=p, labels=labels))
    np.testing.assert_allclose(guess[[1, 3]], expected)
    assert not guess[[0, 2]].any()


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_guess_is_positive_for_the_true_class_alone(n_classes):
    X, y = make_blobs(200, centers=10 * np.eye(4)[:n_classes], random_state=0)
    partial = hide_labels(y, 5 * n_classes, min_per_class=5)
    known = study.Rows(np.nan_to_num(partial, nan=-1).astype(int), np.ones(200), np.full(200, -1))
    evidence = study.make_study(make_kernel("rbf", X), True, X, known).chosen.evidence
    guess = calibration.expected_labels(evidence)
    signs = (2 * np.eye(n_classes)[y] - 1) * np.isnan(partial)[:, None]
    np.testing.assert_array_equal(np.sign(guess), signs)
    assert 0.5 < np.abs(guess[np.isnan(partial)]).mean() < np.abs(guess).max() < 1


@pytest.mark.parametrize(
    ("settings", "most_labels", "is_used"),
    [
        ({}, 500, True),
        ({}, 20, False),
        ({"kernel": "rbf"}, 500, False),
        ({"method": "cccp"}, 500, False),
    ],
)
def test_only_the_default_loop_takes_a_guess_and_only_from_all_the_labels(
    settings, most_labels, is_used, monkeypatch
):
    monkeypatch.setattr(study, "MAX_LABELED_ROWS", most_labels)
    X, y = table("wdbc", 200)
    partial = hide_labels(y, 40)
    usual = TSVM(**settings).fit(X, partial).decision_function(X)
    monkeypatch.setattr(tuned, "expected_labels", lambda e: -calibration.expected_labels(e))
    misled = TSVM(**settings).fit(X, partial).decision_function(X)
    assert np.allclose(usual, misled) != is_used


def test_a_given_prior_is_held():
    X, y = make_blobs([320, 80], centers=[[-1, 0], [1, 0]], random_state=0)
    model = TSVM(class_prior=[0.8, 0.2]).fit(X, hide_labels(y, 20, min_per_class=10))
    assert model.transduction_.mean() == pytest.approx(0.2, abs=0.05)


def test_a_rare_class_survives():
    X, y = make_blobs([300, 300, 12], centers=[[0, 0], [6, 0], [3, 6]], random_state=0)
    model = TSVM().fit(X, hide_labels(y, 30, min_per_class=1))
    assert np.mean(model.transduction_[y == 2] == 2) > 0.8


def test_copies_constant_columns_and_units_do_no_harm():
    X, y = table("wine")
    partial = hide_labels(y, 30)
    awkward = np.tile(np.c_[X * np.geomspace(1e-3, 1e4, 13), np.full(len(y), 7.0)], (20, 1))
    labels = np.r_[partial, np.full(19 * len(y), np.nan)]
    assert errors(awkward, np.tile(y, 20), labels)[0] < errors(X, y, partial)[0] + 0.03


@pytest.mark.parametrize("filled", [1, 0.05])
@pytest.mark.parametrize("n_features", [513, 1500])
def test_mixed_units_do_no_more_harm_in_wide_rows(n_features, filled):
    data, rng = datasets.load("wdbc"), np.random.default_rng(0)
    noise = rng.normal(size=(569, n_features - 30)) * np.geomspace(0.01, 1e4, n_features - 30)
    X = np.c_[data.X, noise * (rng.random(noise.shape) < filled)]
    partial = hide_labels(data.y, 60)
    model = TSVM().fit(X if filled == 1 else sparse.csr_array(X), partial)
    assert np.mean(model.transduction_ == data.y) > 0.87
    for layout in (np.asarray, sparse.csr_array):
        np.testing.assert_allclose(
            model.predict_proba(layout(X))[np.isnan(partial)],
            model.label_distributions_[np.isnan(partial)],
            atol=1e-3,
        )


def test_keeps_up_with_the_svm_when_labels_outnumber_those_held_out(monkeypatch):
    monkeypatch.setattr(study, "MAX_LABELED_ROWS", 60)
    X, y = make_classification(3000, 20, n_informative=10, random_state=0)
    ours, plain = errors(X, y, hide_labels(y, 2000))
    assert ours < plain + 0.01


def test_new_rows_are_labelled_as_well_as_the_pool(monkeypatch):
    monkeypatch.setattr(study, "MAX_POOL_ROWS", 700)
    X, y = table("pendigits", 2000)
    model = TSVM().fit(X[:1200], hide_labels(y[:1200], 50))
    assert len(model.training_rows_) == 750
    on_pool = np.mean(model.transduction_ != y[:1200])
    assert np.mean(model.predict(X[1200:]) != y[1200:]) < on_pool + 0.03
    np.testing.assert_array_equal(model.predict(X[:1200]), model.transduction_)


def test_same_model_whatever_the_order_format_threads_or_pickling():
    X, y = table("ionosphere")
    X, partial, order = X * (X > 0.7), hide_labels(y, 30), np.random.default_rng(0).permutation(351)
    model = TSVM(tol=1e-6).fit(X, partial)
    assert sum(model.kernel_weights_.values()) == pytest.approx(1)
    f = model.decision_function(X)
    for same in (pickle.loads(pickle.dumps(model)), TSVM(tol=1e-6, n_jobs=2).fit(X, partial)):
        np.testing.assert_array_equal(same.decision_function(X), f)
    for rows, labels in [(X[order], partial[order]), (sparse.coo_array(X), partial)]:
        other = TSVM(tol=1e-6).fit(rows, labels)
        np.testing.assert_allclose(other.decision_function(X), f, atol=1e-3)


def test_weights_count_as_copies():
    X, y = table("wine")
    partial, counts = hide_labels(y, 30), np.random.default_rng(0).integers(0, 4, len(y))
    weighted = TSVM(tol=1e-6).fit(X, partial, counts)
    repeated = TSVM(tol=1e-6).fit(X.repeat(counts, axis=0), partial.repeat(counts))
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-3)


def test_probabilities_beat_a_calibrated_svc_and_the_gain_covers_the_truth():
    ours, theirs, covered = [], [], []
    for X, y in map(table, ["wdbc", "spambase", "ionosphere"]):
        for seed in range(4):
            partial = hide_labels(y, 30, seed, min_per_class=3)
            pool, model = np.isnan(partial), TSVM().fit(X, partial)
            rival = CalibratedClassifierCV(SVC(C=10), cv=3).fit(X[~pool], y[~pool])
            for scores, fitted in [(ours, model), (theirs, rival)]:
                scores.append(brier_score_loss(y[pool], fitted.predict_proba(X[pool])[:, 1]))
            gain = model.score(X[pool], y[pool]) - model.baseline_.score(X[pool], y[pool])
            assert abs(gain) <= model.gain_.disagreement + 1e-12
            covered.append(model.gain_.low <= gain <= model.gain_.high)
    assert np.mean(ours) < np.mean(theirs)
    assert np.mean(covered) >= 0.75


@pytest.mark.parametrize("kernel", ["linear", "precomputed"])
@pytest.mark.parametrize(("prior", "verdict"), [([0.5, 0.5], "helped"), ([0.1, 0.9], "hurt")])
def test_the_loops_gain_on_a_named_kernel_is_noticed(kernel, prior, verdict):
    X, y = make_blobs(800, centers=np.outer([-1, 1], np.full(1500, 0.07)), random_state=0)
    X, partial = X @ X.T if kernel == "precomputed" else X, hide_labels(y, 130, stratified=True)
    pool = np.isnan(partial)
    model = TSVM("switching", kernel, class_prior=prior).fit(X, partial)
    new = X[pool][:, ~pool] if kernel == "precomputed" else X[pool]
    gain = np.mean(model.transduction_[pool] == y[pool]) - model.baseline_.score(new, y[pool])
    restored = pickle.loads(pickle.dumps(model))
    assert model.gain_.verdict == verdict
    assert model.gain_.estimate == pytest.approx(gain, abs=0.1)
    assert restored.gain_ == model.gain_


class _Uncopyable:
    def __call__(self, A, B):
        return rbf_kernel(A, B)

    def __deepcopy__(self, memo):
        raise TypeError("This kernel holds something that cannot be copied.")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize(
    "settings",
    [
        {"kernel": "auto"},
        {"kernel": _Uncopyable()},
        {"kernel": "rbf", "rank": 20},
        {"kernel": "linear", "class_prior": {"a": 0.2, "b": 0.2, "c": 0.6}},
    ],
)
def test_the_cross_validated_gain_takes_whatever_fit_does(settings, layout):
    X, y = table("wine")
    X, partial = X * (X > 0.3), hide_labels(np.array(list("abc"))[y], 12)
    weights = np.where(pd.isna(partial), np.arange(len(y)) % 3, 2)
    gain = TSVM("switching", **settings).fit(layout(X), partial, weights).gain_
    assert -gain.disagreement < gain.low < gain.estimate < gain.high < gain.disagreement


def test_with_no_label_to_hold_out_the_gain_is_unclear():
    X, y = make_moons(200, noise=0.2, random_state=0)
    gain = TSVM("switching", "rbf", class_prior=[0.3, 0.7]).fit(X, hide_labels(y, 2, 0, 1)).gain_
    assert gain.low < gain.estimate == 0 < gain.high


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [float, str])
def test_one_label_each_for_many_classes_is_no_cause_for_a_warning(kind):
    X, y = make_blobs(300, centers=30, cluster_std=0.05, random_state=0)
    partial = hide_labels(y.astype(kind), 30, min_per_class=1)
    assert np.mean(TSVM().fit(X, partial).transduction_ == y.astype(kind)) > 0.9
