"""The certificate, and warm starts."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import rbf_kernel

from tsvm_lib.problem import Solution, classification
from tsvm_lib.solvers import Solver


def test_a_certificate_states_the_textbook_objectives_and_exposes_a_poor_answer(blobs):
    X, y = blobs(50)
    K, signs = rbf_kernel(X), 2.0 * y - 1
    best = Solver()(classification(K, signs, 2.0))
    half = Solution(best.problem, best.a / 2, best.scores / 2)
    for solution in (best, half):
        a, certificate = solution.a, solution.certify()
        hinge = np.maximum(1 - signs * (K @ a + solution.b), 0)
        assert_allclose(certificate.primal, a @ K @ a / 2 + 2 * hinge.sum())
        assert_allclose(certificate.dual, np.abs(a).sum() - a @ K @ a / 2)
    assert best.certify().gap < 1e-6 < 0.1 < half.certify().kkt_violation
    assert half.certify().dual < best.dual < half.certify().primal


@pytest.mark.parametrize("solver", ["smo", "chunking"])
def test_a_warm_start_reaches_the_same_answer_in_fewer_steps(solver, blobs):
    X, y = blobs(300)
    solve, signs, cost = Solver(solver, 1e-5), 2.0 * y - 1, np.ones(300)
    first = solve(classification(rbf_kernel(X), signs, cost))
    cost[:3] = 0.5
    problem = classification(first.problem.gram, signs, cost)
    warm, cold = solve(problem, first), solve(problem)
    assert_allclose(warm.decision, cold.decision, atol=1e-3)
    assert warm.n_steps < cold.n_steps
