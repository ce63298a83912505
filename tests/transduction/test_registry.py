"""A method is one function in METHODS, with its own defaults."""

import numpy as np
import pytest

from tsvm_lib import TSVM
from tsvm_lib.transduction import METHODS, Defaults


def self_training(task):
    labels = task.y.copy()
    labels[task.pool] = np.where(task.supervised.decision[task.pool] > 0, 1, -1)
    yield task.record(1, task.C_star, task.fit(labels, task.C_star), labels, task.y)


@pytest.mark.parametrize("solver", ["smo", "cvxpy-dual"])
def test_a_plain_generator_is_a_method(solver, toy, monkeypatch):
    X, truth, y = toy
    monkeypatch.setitem(METHODS, "self", self_training)
    model = TSVM("self", "rbf", C=2, solver=solver).fit(X, y)
    assert [record.n_semi_labeled for record in model.history_] == [0, 48]
    assert model.C_star_ == 2 * 12 / 48
    assert (model.predict_proba(X).argmax(axis=1) == truth).all()


def test_its_defaults_reach_the_task(toy, monkeypatch):
    tasks = []

    @Defaults(lambda codes, weights: 0.125, balance=True, needs_balance="counts votes")
    def spy(task):
        tasks.append(task)
        yield from ()

    monkeypatch.setitem(METHODS, "spy", spy)
    TSVM("spy", "rbf", C=8).fit(toy[0], toy[2])
    assert (tasks[0].C_star, tasks[0].balance) == (1, True)
    with pytest.raises(ValueError, match="'spy' counts votes"):
        TSVM("spy", balance=False).fit(toy[0], toy[2])


def test_nothing_depends_on_a_methods_name(method, blobs, monkeypatch):
    X, y = blobs(80)
    y = np.where(np.arange(80) < 12, y, np.nan)
    monkeypatch.setitem(METHODS, "other", METHODS[method])
    named, renamed = (TSVM(name).fit(X, y) for name in (method, "other"))
    assert np.array_equal(named.decision_function(X), renamed.decision_function(X))
    assert named.gain_ == renamed.gain_
