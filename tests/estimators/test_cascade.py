"""On a vast pool, a small model answers where it is sure. Here "vast" is made small."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_classification

from tsvm_lib import TSVM
from tsvm_lib.estimators import cascade


@pytest.fixture(autouse=True)
def _small_is_vast(monkeypatch):
    for module in ("tuning.study", "estimators.tuned"):
        monkeypatch.setattr(f"tsvm_lib.{module}.VAST_ROWS", 5000)
    monkeypatch.setattr("tsvm_lib.tuning.study.MAX_POOL_ROWS", 500)
    monkeypatch.setattr(cascade, "N_SAMPLED_ROWS", 4000)


def problem(n_classes, **options):
    X, y = make_classification(
        8000, 8, n_informative=5, n_classes=n_classes, class_sep=1.5, random_state=0, **options
    )
    return X, y, np.where(np.arange(len(y)) < 150, y, -1)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_it_is_as_accurate_as_the_full_model_and_every_interface_agrees(n_classes):
    X, y, partial = problem(n_classes)
    model = pickle.loads(pickle.dumps(TSVM().fit(X, partial)))
    fast, full = model._machines.cascade(X), model._machines.final(X)
    assert np.mean(np.isclose(fast, full).all(axis=1)) < 0.6
    errors = [np.mean(cascade.winners(f) != y) for f in (fast, full)]
    assert errors[0] <= errors[1] + 0.003

    predicted = model.predict(X)
    assert np.array_equal(predicted[150:], model.transduction_[150:])
    assert np.array_equal(predicted, list(model.staged_predict(X))[-1])
    assert np.array_equal(predicted[:5], [model.predict(row[None])[0] for row in X[:5]])
    assert np.array_equal(predicted, model.predict(sparse.csr_array(X)))
    np.testing.assert_allclose(model.predict_proba(X)[150:], model.label_distributions_[150:])


def test_the_order_of_the_rows_does_not_matter():
    X, _, partial = problem(2)
    forwards, backwards = TSVM().fit(X, partial), TSVM().fit(X[::-1], partial[::-1])
    assert np.mean(forwards.transduction_ != backwards.transduction_[::-1]) < 0.001


def test_a_row_unlike_any_other_gets_the_full_model():
    X, _, partial = problem(2)
    machines = TSVM().fit(X, partial)._machines
    far = 30 * np.random.default_rng(0).normal(size=(20, 8))
    np.testing.assert_allclose(machines.cascade(far), machines.final(far))


def test_a_small_model_that_is_surely_wrong_about_a_rare_class_is_not_believed():
    answers = np.linspace(-2, -0.1, 1000)[:, None]
    probabilities = np.tile([0.9, 0.1], (1000, 1))
    assert cascade._threshold(answers, probabilities) < 0.15
    probabilities[100:102] = [0.45, 0.55]  # too little to matter for the error
    assert cascade._threshold(answers, probabilities) >= abs(answers[100, 0])
