"""Each rule of the progressive method, on numbers that can be checked by hand."""

import numpy as np
import pytest

from tsvm_lib.problem import Solution
from tsvm_lib.solvers import Solver
from tsvm_lib.transduction import Task
from tsvm_lib.transduction.progressive import confident, progressive, quotas, schedule


@pytest.mark.parametrize(
    ("f", "batch", "expected"),
    [
        ([0.8, 1.2, 0.9, -0.9, 1.0, 0.0], 2, [4]),  # 0.9 is below mean * max = 0.95
        ([0.7, 0.8, 0.75, 0.2], 3, [1, 2, 0]),  # all are above 0.75 * 0.8
        ([0.9, 0.1, 0.8], 3, [0, 2]),
        ([0.5, 0.5, 0.5], 2, [0, 1]),
        ([1.5, -0.5, 0.0], 2, []),
    ],
)
def test_candidates_lie_in_the_band_and_near_its_edge(f, batch, expected):
    assert confident(np.array(f), batch).tolist() == expected


@pytest.mark.parametrize(
    ("offered", "share", "taken"),
    [((5, 3), 0.5, (3, 3)), ((5, 6), 0.25, (2, 6)), ((4, 0), 0.5, (0, 0)), ((3, 1), 0.01, (1, 1))],
)
def test_the_two_sides_give_in_proportion(offered, share, taken):
    assert quotas(*offered, share) == taken


def test_the_cost_grows_quadratically_to_c_star():
    assert [schedule(g, 2, 10.0) for g in range(3)] == [1, 3.25, 10]


def line_task(solve):
    x = np.array([-1, 1, -0.9, 0.8, -0.3, 0.2, 3])
    y = np.array([-1.0, 1, 0, 0, 0, 0, 0])
    return Task(np.outer(x, x), y, np.ones(7), C=100, C_star=50, prior=0.5, solve=solve)


def test_pseudo_labels_move_in_from_the_margins_and_the_loop_then_stops():
    rounds = [record.labels[2:].tolist() for record in progressive(line_task(Solver(tol=1e-9)))]
    assert rounds == [[-1, 1, 0, 0, 0], [-1, 1, -1, 1, 0]]


def test_a_pseudo_label_that_the_machine_disputes_is_taken_back():
    def solve(problem, start):
        found = Solver()(problem)
        if problem.z[3] == 1:  # as if other examples had pushed this one across the boundary
            return Solution(problem, found.a, np.where(np.arange(7) == 3, -5, found.scores))
        return found

    first, second, *_ = progressive(line_task(solve))
    assert (first.labels[3], second.labels[3]) == (1, 0)
