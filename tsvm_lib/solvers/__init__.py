"""Solvers of the dual problem. Any of them can run any method."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from tsvm_lib.problem import Problem, Solution
from tsvm_lib.solvers import hard_margin
from tsvm_lib.solvers.fast import chunking, coordinate, newton, smo
from tsvm_lib.solvers.fast.effort import Effort
from tsvm_lib.solvers.fast.start import starting_point

NAMES = ("smo", "chunking", "cvxpy-dual", "cvxpy-primal")
FEW_FEATURES = 128  # for sparse rows with more, coordinate ascent goes before Newton's method
MOST_NEWTON_FEATURES = 1024
TRIAL_STEPS = 10_000  # of SMO, which take about as long as a small problem by Newton's method


@dataclass(frozen=True)
class Solver:
    """`Solver("smo")(problem)` gives a Solution whose KKT violation is at most `tol`, or warns.

    max_iter : the most steps; -1 allows some millions, or 200 a coefficient if that is more.
    report : called with the violation now and then.
    """

    name: str = "smo"
    tol: float = 1e-3
    max_iter: int = -1
    report: Callable[[float], None] | None = None

    def __post_init__(self) -> None:
        if self.name not in NAMES:
            raise ValueError(f"Unknown solver {self.name!r}. Choose from {', '.join(NAMES)}.")

    def __call__(self, problem: Problem, start: Solution | None = None) -> Solution:
        """Solve `problem`, from the solution `start` of a problem on the same rows if given."""
        error = problem.rounding_error
        if self.name.startswith("cvxpy") and problem.is_hard:
            solution = self._hard_margin_in_cvxpy(problem)
        elif error > 1 and error > np.abs(problem.z).max():
            solution = hard_margin.solve(problem, self._solve)
        else:
            solution = self._solve(problem, start)
        if self._near_rounding(problem):  # running scores could claim what is not so
            solution.scores = solution.exact_scores(np.arange(problem.gram.size))
        if not np.isfinite(solution.scores).all():
            raise ValueError("The kernel's values overflow. Scale the features, or lower gamma.")
        if solution.violation > self.tol:
            warnings.warn(
                f"Solver {self.name!r} stopped early, with a KKT violation of "
                f"{solution.violation:.3g} against tol={self.tol:g}. Scale the features, "
                "lower C, or raise tol or max_iter.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return solution

    def _near_rounding(self, problem: Problem) -> bool:
        """Whether float64 may be too coarse for `tol`."""
        return problem.rounding_error * problem.size**0.5 > self.tol

    def _solve(self, problem: Problem, start: Solution | None) -> Solution:
        if self.name.startswith("cvxpy"):
            from tsvm_lib.solvers import with_cvxpy  # importing cvxpy takes a second

            return with_cvxpy.solve(problem, self.name.removeprefix("cvxpy-"))
        delicate = self._near_rounding(problem)
        patience = 2_000_000 if delicate else 20_000_000
        limit = self.max_iter if self.max_iter > 0 else max(patience, 200 * problem.size)
        effort = Effort(limit, self.report)
        solution = starting_point(problem, start)
        if self.name == "chunking":
            chunking.improve(solution, self.tol, effort)
        else:
            if problem.gram.features is not None:
                n_movable = int(np.count_nonzero(problem.lo < problem.hi))
                if n_movable <= smo.WORKING_SET and not delicate:  # pairs are quick, or they crawl
                    trial = Effort(min(limit, TRIAL_STEPS))
                    smo.improve(solution, self.tol, trial)
                    effort.spend(trial.steps, solution.violation)
                if solution.violation > self.tol:
                    self._use_features(solution, start, effort)
            smo.improve(solution, self.tol, effort)  # returns at once if nothing is left to do
        solution.n_steps = effort.steps
        return solution

    def _use_features(self, solution: Solution, start: Solution | None, effort: Effort) -> None:
        """With w at hand, there are faster ways than pairs."""
        gram = solution.problem.gram
        is_sparse, width = sparse.issparse(gram.features), gram.features.shape[1]
        if is_sparse and width > FEW_FEATURES:
            coordinate.improve(solution, self.tol, effort)
        if not is_sparse or width <= MOST_NEWTON_FEATURES:  # unscaled sparse features need it too
            near = start if start is not None and start.problem.gram is gram else None
            newton.improve(solution, self.tol, effort, near)

    def _hard_margin_in_cvxpy(self, problem: Problem) -> Solution:
        from tsvm_lib.solvers.with_cvxpy import NoOptimum

        try:
            solution = self._solve(problem, None)
        except NoOptimum as error:
            raise hard_margin.refusal(problem) from error
        # cvxpy may call a vast answer to an unbounded problem optimal.
        if solution.dual <= 0 or hard_margin.too_narrow(solution, self.name == "cvxpy-primal"):
            raise hard_margin.refusal(problem)
        return solution
