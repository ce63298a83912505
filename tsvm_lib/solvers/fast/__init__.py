"""Solvers that are tuned for speed. They reach the same optimum as `formulations` does."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from tsvm_lib.problem import Problem, Solution
from tsvm_lib.solvers.fast import chunking, coordinate, newton, smo, working_set
from tsvm_lib.solvers.fast.effort import Effort
from tsvm_lib.solvers.fast.iterate import Iterate, on_gram
from tsvm_lib.solvers.fast.start import starting_point

SOLVERS = {"smo": smo.improve, "chunking": chunking.improve}
MAX_STEPS = 20_000_000  # about a minute
MAX_STEPS_NEAR_ROUNDING = 2_000_000  # more steps cannot get below float64's error
MAX_STEPS_PER_COEFFICIENT = 200  # which lets a very large problem have more
FEW_FEATURES = 128  # for sparse rows with more, coordinate ascent goes before Newton's method
MAX_NEWTON_FEATURES = 1024  # its Hessian has the square of this many entries
TRIAL_STEPS = 10_000  # of SMO, which take about as long as a small problem by Newton's method


def allowed_effort(
    problem: Problem, max_iter: int, near_rounding: bool, report: Callable[[float], None] | None
) -> Effort:
    """`max_iter` steps, or a generous number if that is not positive."""
    if max_iter <= 0:
        usual = MAX_STEPS_NEAR_ROUNDING if near_rounding else MAX_STEPS
        max_iter = max(usual, MAX_STEPS_PER_COEFFICIENT * problem.size)
    return Effort(max_iter, report, near_rounding=near_rounding)


def solve(
    name: str, problem: Problem, start: Solution | None, tol: float, effort: Effort
) -> Solution:
    """Run each of the stages that suit this problem, until one reaches `tol`."""
    problem = on_gram(problem)
    solution = starting_point(problem, start)
    if name == "smo" and problem.gram.features is not None:
        _improve_with_features(solution, start, tol, effort)
    SOLVERS[name](solution, tol, effort)  # returns at once if nothing is left to do
    solution.n_steps = effort.steps
    return solution


def _improve_with_features(
    solution: Iterate, start: Solution | None, tol: float, effort: Effort
) -> None:
    """With w at hand there are faster ways than pairs, unless the problem is small and easy."""
    problem, gram = solution.problem, solution.problem.gram
    is_small = np.count_nonzero(problem.lo < problem.hi) <= working_set.SIZE
    if is_small and not effort.near_rounding:
        trial = Effort(min(effort.limit, TRIAL_STEPS))
        smo.improve(solution, tol, trial)
        effort.spend(trial.steps, solution.violation)
    if solution.violation <= tol:
        return
    is_sparse = sparse.issparse(gram.features)
    n_features = gram.features.shape[1]
    if is_sparse and n_features > FEW_FEATURES:
        coordinate.improve(solution, tol, effort)
    if not is_sparse or n_features <= MAX_NEWTON_FEATURES:  # unscaled sparse features need it too
        near = start if start is not None and start.problem.gram is gram else None
        newton.improve(solution, tol, effort, near)
