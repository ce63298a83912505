"""Solvers of the dual problem. Any of them can run any method."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from tsvm_lib.problem import Problem, Solution
from tsvm_lib.solvers import fast, hard_margin

NAMES = ("smo", "chunking", "cvxpy-dual", "cvxpy-primal")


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

    def __call__(self, problem: Problem, start: Solution | None = None) -> Solution:
        """Solve `problem`, from the solution `start` of a problem on the same rows if given."""
        if self.name not in NAMES:
            raise ValueError(f"Unknown solver {self.name!r}. Choose from {', '.join(NAMES)}.")
        error = _rounding_error(problem)
        if error > max(1, np.abs(problem.z).max()):  # C is infinite, or as good as infinite
            solution = hard_margin.solve(problem, self._solve, self.name)
        else:
            solution = self._solve(problem, start)
        if error * problem.size**0.5 > self.tol:  # running scores could claim what is not so
            solution.scores = problem.scores(solution.a)
        if not np.isfinite(solution.scores).all():
            raise ValueError("The kernel's values overflow. Scale the features, or lower gamma.")
        if solution.violation > self.tol:
            message = (
                f"Solver {self.name!r} stopped early, with a KKT violation of "
                f"{solution.violation:.3g} against tol={self.tol:g}. Scale the features, "
                "lower C, or raise tol or max_iter."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return solution

    def _solve(self, problem: Problem, start: Solution | None) -> Solution:
        if self.name in fast.SOLVERS:
            near_rounding = _rounding_error(problem) * problem.size**0.5 > self.tol
            effort = fast.allowed_effort(problem, self.max_iter, near_rounding, self.report)
            return fast.solve(self.name, problem, start, self.tol, effort)
        from tsvm_lib.solvers import cvxpy_dual, cvxpy_primal  # importing cvxpy takes a second

        form = cvxpy_dual.dual_form if self.name == "cvxpy-dual" else cvxpy_primal.primal_form
        return cvxpy_dual.solve(problem, form)


def _rounding_error(problem: Problem) -> float:
    """Roughly the float64 error that a coefficient at the widest bound puts into a score."""
    width = problem.hi - problem.lo
    is_bounded = width < np.inf
    if np.count_nonzero(~is_bounded) > 1:  # a single one is held by the sum
        return np.inf
    K = problem.gram
    scale = np.abs(K.diagonal()).mean() if isinstance(K, np.ndarray) else K.typical
    return 2e-16 * float(scale) * float(width.max(where=is_bounded, initial=0))
