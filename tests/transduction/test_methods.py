"""The three textbook methods do what their formulas say."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from tsvm_lib import TSVM
from tsvm_lib.solvers import Solver
from tsvm_lib.transduction.cccp import cccp
from tsvm_lib.transduction.task import Task

TEXTBOOK = ["progressive", "switching", "cccp"]
RBF = {"kernel": "rbf", "gamma": 0.3, "C": 3.0, "tol": 1e-6}


def hidden(y, n_labels):
    return np.where(np.arange(len(y)) < n_labels, y, np.nan)


@pytest.mark.parametrize("name", ["switching", "cccp"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_objective_never_rises_at_a_fixed_cost(kernel, name, blobs):
    steps = []
    for seed in range(4):
        X, y = blobs(200, seed=seed)
        model = TSVM(method=name, C_star=1.0, **RBF | {"kernel": kernel}).fit(X, hidden(y, 10))
        if name == "switching":  # it solves several times at each cost
            steps += [step for record in model.history_ for step in pairwise(record.objectives)]
        else:
            steps += pairwise(record.objective for record in model.history_[1:])
    assert sum(after < 0.999 * before for before, after in steps) >= 3
    assert all(after <= before * (1 + 1e-5) for before, after in steps)


@pytest.mark.parametrize("name", TEXTBOOK)
def test_a_pool_that_costs_nothing_gives_the_svm(name, blobs):
    X, y = blobs(80)
    expected = SVC(**RBF).fit(X[:20], y[:20]).decision_function(X)
    balance = False if name == "cccp" else "auto"
    for C_star in (0.0, 1e-9):  # the second runs the loop
        model = TSVM(method=name, C_star=C_star, balance=balance, **RBF).fit(X, hidden(y, 20))
        assert_allclose(model.decision_function(X), expected, atol=1e-4)


def objective_by_libsvm(K, signs, cost):
    machine = SVC(kernel="precomputed", tol=1e-8).fit(K, signs, cost)
    a, support = machine.dual_coef_[0], machine.support_
    return np.abs(a).sum() - a @ K[np.ix_(support, support)] @ a / 2


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("gap", [0.5, 3.0])
def test_tiny_problems_against_the_optimum_by_enumeration(gap, seed, blobs):
    X, y = blobs(12, d=2, gap=gap, seed=seed)
    K, cost = rbf_kernel(X, gamma=0.3), np.repeat([3.0, 1.0], [4, 8])
    values = {}
    for positives in combinations(range(4, 12), 4):
        signs = np.r_[2 * y[:4] - 1, -np.ones(8, int)]
        signs[list(positives)] = 1
        values[tuple(signs)] = objective_by_libsvm(K, signs, cost)
    best = min(values, key=values.get)
    last = TSVM(method="switching", C_star=1.0, **RBF).fit(X, hidden(y, 4)).history_[-1]
    assert_allclose(last.objective, values[tuple(last.labels)], rtol=1e-4)
    assert last.objective <= 1.25 * values[best]  # a local search may stop short
    if gap == 3.0:
        for name in TEXTBOOK:
            model = TSVM(method=name, C_star=1.0, **RBF).fit(X, hidden(y, 4))
            assert_array_equal(2 * model.transduction_ - 1, best)


@pytest.mark.parametrize("name", TEXTBOOK)
@pytest.mark.parametrize("solver", ["cvxpy-dual", "chunking"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_every_solver_gives_the_same_run(name, solver, n_classes, blobs):
    X, y = blobs(48, n_classes=n_classes, gap=1.5)
    fast, other = (
        TSVM(method=name, solver=s, n_rounds=4, **RBF).fit(X, hidden(y, 9)) for s in ("smo", solver)
    )
    for ours, theirs in zip(fast.history_, other.history_, strict=True):
        assert_array_equal(ours.labels, theirs.labels)
        assert_allclose(ours.objective, theirs.objective, rtol=1e-4)
    assert_allclose(fast.decision_function(X), other.decision_function(X), atol=1e-3)


def test_the_history_is_enough_to_redraw_every_progressive_round(blobs):
    X, y = blobs(120, gap=1.5)
    model = TSVM(method="progressive", C_star=1.5, n_rounds=5, **RBF).fit(X, hidden(y, 12))
    assert [record.round for record in model.history_] == list(range(6))
    costs = [record.cost for record in model.history_[1:]]
    assert_allclose(costs, 0.06 + 1.44 * (np.arange(1, 6) / 5) ** 2)
    stages = list(model.staged_decision_function(X))
    for record, decision in zip(model.history_, stages, strict=True):
        used = record.labels != 0
        weights = np.where(np.arange(120) < 12, 1, record.cost / 3)
        machine = SVC(**RBF).fit(X[used], record.labels[used], weights[used])
        assert_allclose(decision, machine.decision_function(X), atol=1e-3)
    for (before, after), f in zip(pairwise(model.history_), stages, strict=False):
        added = (before.labels == 0) & (after.labels != 0)
        margin = (after.labels * f)[added]
        assert after.labels[added].sum() == 0 and ((margin > 0) & (margin <= 1)).all()


def test_the_class_prior_is_held(blobs):
    X, y = blobs(110)
    shared = RBF | {"class_prior": {0: 0.7, 1: 0.3}}
    switching = TSVM(method="switching", **shared).fit(X, hidden(y, 10))
    assert np.sum(switching.history_[-1].labels[10:] > 0) == 30
    cccp = TSVM(method="cccp", **shared).fit(X, hidden(y, 10))
    assert_allclose(cccp.decision_function(X[10:]).mean(), 0.3 - 0.7, atol=1e-4)


@pytest.mark.parametrize("name", TEXTBOOK)
def test_one_against_all_has_the_pool_in_every_machine(name, blobs):
    X, y = blobs(90, n_classes=3, gap=2)
    model = TSVM(method=name, **RBF).fit(X, hidden(y, 12))
    for target in range(3):
        binary = TSVM(method=name, **RBF).fit(X, hidden(y == target, 12))
        assert_allclose(
            model.decision_function(X)[:, target], binary.decision_function(X), atol=1e-4
        )


@pytest.mark.parametrize("seed", range(4))
def test_switching_holds_the_share_of_a_weighted_pool(seed, blobs):
    X, y = blobs(110, d=8, seed=seed)
    weights = np.r_[np.ones(10), np.random.default_rng(seed).integers(1, 6, 100)]
    model = TSVM(method="switching", **RBF).fit(X, hidden(y, 10), weights)
    for record in model.history_[1:]:
        assert abs(weights[10:] @ record.labels[10:]) <= weights.max()
        assert all(after <= before * (1 + 1e-5) for before, after in pairwise(record.objectives))


def unbalanced_task(X, y, n_labels):
    signs = np.nan_to_num(2 * hidden(y, n_labels) - 1)
    K, weight = rbf_kernel(X, gamma=0.3), np.random.default_rng(0).uniform(0.5, 2, len(y))
    return Task(
        K, signs, weight, C=3.0, C_star=0.4, prior=0.5, balance=False, solve=Solver(tol=1e-7)
    )


@pytest.mark.parametrize("size", [1, 0])
def test_a_sure_guess_is_a_label_and_a_guess_of_zero_is_both_labels(size, blobs):
    task = unbalanced_task(*blobs(60), 10)
    K, pool = task.gram, task.pool
    guess = np.zeros(60)
    guess[pool] = size * np.random.default_rng(1).choice([-1, 1], 50)  # unlike the SVM's answer
    if size:
        rows, signs, pool_cost = np.arange(60), task.y + guess, 2 * 0.4
    else:
        rows, pool_cost = np.r_[:10, pool, pool], 0.4
        signs = np.r_[task.y[:10], np.repeat([1, -1], 50)]
    cost = task.weight[rows] * np.where(rows < 10, 3, pool_cost)
    machine = SVC(kernel="precomputed", tol=1e-8).fit(K[np.ix_(rows, rows)], signs, cost)
    first = next(cccp(task, guess=guess))
    assert_allclose(
        K @ first.coef + first.intercept, machine.decision_function(K[:, rows]), atol=1e-3
    )


def test_with_a_guess_cccp_descends_on_the_expected_ramp_loss(blobs):
    task = unbalanced_task(*blobs(120), 10)
    K, pool = task.gram, task.pool
    guess = np.random.default_rng(1).uniform(-1, 1, 120)  # a labelled row's must not count
    chance, values = (1 + guess[pool]) / 2, []
    for record in cccp(task, guess=guess):
        f = K @ record.coef + record.intercept
        hinge = np.maximum(1 - task.y * f, 0)[:10]
        ramp = chance * np.clip(1 - f[pool], 0, 1.3) + (1 - chance) * np.clip(1 + f[pool], 0, 1.3)
        losses = np.r_[3 * hinge, 0.4 * (2 * ramp - 1.3)]
        values.append(record.coef @ K @ record.coef / 2 + task.weight @ losses)
        assert record.objective == pytest.approx(values[-1], rel=1e-4)
    assert values[-1] < values[0]
    assert all(after <= before + 1e-4 for before, after in pairwise(values))
