"""The dual and the primal, stated in cvxpy as they are on paper. Slow, and easy to trust."""

import warnings

import cvxpy as cp
import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.problem import Problem, Solution
from tsvm_lib.solvers.fast.start import repair_sums

MOST_DUAL_COEFFICIENTS = 3000
MOST_PRIMAL_ENTRIES = 2_000_000
_WAY_OUT = "Scale the features, use a smaller finite C, or use solver='smo'."


class NoOptimum(ValueError):
    """cvxpy found the problem infeasible or unbounded."""


def dual(K: Array, z: Array, lo: Array, hi: Array, groups: Array, total: Array) -> Array:
    """maximise z.a - 1/2 a'Ka  subject to  sum(a) = total (in each group),  lo <= a <= hi."""
    a = cp.Variable(len(z), bounds=[lo, hi])
    objective = z @ a - cp.quad_form(a, cp.psd_wrap(K)) / 2
    _run(cp.Problem(cp.Maximize(objective), [groups.T @ a == total]))
    return np.asarray(a.value)


def primal(X: Array, y: Array, C: Array, margin: Array, groups: Array, total: Array) -> Array:
    """minimise 1/2 |w|^2 + C.xi  subject to  y (Xw + b) >= margin - xi,  xi >= 0.

    The margin is 1 for a classifier, and b.total is 0 for all but the nu form. Returns the
    multipliers alpha of the margin constraints.
    """
    w, b = cp.Variable(X.shape[1]), cp.Variable(len(total))
    objective = cp.sum_squares(w) / 2 + total @ b
    slack: cp.Expression = cp.Constant(0)
    if np.isfinite(C).all():  # a hard margin has no slack
        slack = cp.Variable(len(y), nonneg=True)
        objective += C @ slack
    margins = cp.multiply(y, X @ w + groups @ b) >= margin - slack
    _run(cp.Problem(cp.Minimize(objective), [margins]))
    return np.asarray(margins.dual_value)


def _run(program: cp.Problem) -> None:
    """Solve as tightly as rounding allows. The caller judges the answer by its KKT violation."""
    for accuracy in (1e-12, 1e-10, 1e-8):
        options = dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), accuracy)
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                # cvxpy's default for a QP, OSQP, is too loose: it can return negative multipliers.
                program.solve(solver=cp.CLARABEL, warm_start=False, **options)
        except cp.SolverError:
            continue
        if program.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE, cp.USER_LIMIT):
            raise NoOptimum(f"cvxpy found the problem {program.status}. {_WAY_OUT}")
        return
    raise ValueError(f"cvxpy could not solve this problem in floating point. {_WAY_OUT}")


def solve(problem: Problem, form: str) -> Solution:
    """Solve for the coefficients that may move, in the form "dual" or "primal"."""
    p, movable = problem, np.flatnonzero(problem.lo < problem.hi)
    fixed = np.where(p.lo < p.hi, 0.0, p.lo)
    solution = Solution(p, np.zeros(p.size), np.zeros(p.gram.size))
    solution.move(slice(None), fixed)
    z, lo, hi, rows = solution.gradient[movable], p.lo[movable], p.hi[movable], p.point[movable]
    groups, total = np.eye(len(p.total))[p.group[movable]], p.total - p.by_group(fixed)
    if form == "dual":
        _check_size(len(movable), MOST_DUAL_COEFFICIENTS, "coefficients")
        a = dual(_positive_semidefinite(p.gram.block(rows)), z, lo, hi, groups, total)
    else:
        if p.gram.features is None or (np.minimum(-lo, hi) != 0).any():
            raise ValueError(
                "The primal needs explicit features (a linear kernel) and coefficients of one "
                "sign each. Use solver='cvxpy-dual'."
            )
        X, y = p.gram.features[rows], np.sign(lo + hi)
        _check_size(X.size, MOST_PRIMAL_ENTRIES, "feature values")
        a = y * primal(X, y, hi - lo, y * z, groups, total)
    solution.move(movable, a.clip(lo, hi))
    _snap_to_bounds(solution)
    return solution


def _snap_to_bounds(solution: Solution) -> None:
    """An interior-point method only nears a bound, so every row would be a support vector."""
    p, a = solution.problem, solution.a
    residual = solution.gradient - solution.intercepts[p.group]
    distance = np.minimum(a - p.lo, p.hi - a)
    weight = np.minimum(distance, np.abs(a).max())  # clearly free coefficients know b best
    if (p.by_group(weight) > 0).all():
        residual -= (p.by_group(weight * residual) / p.by_group(weight))[p.group]
    nearest = np.where(a - p.lo < p.hi - a, p.lo, p.hi)
    natural = min((p.hi - p.lo).max(), 1 / (p.gram.typical or 1.0))  # all of a may be noise
    close = distance <= max(np.abs(a).max(), 1e-3 * natural) * np.clip(
        np.abs(residual), 1e-10, 1e-5
    )
    solution.move(slice(None), repair_sums(p, np.where(close, nearest, a), residual))


def _check_size(size: int, most: int, what: str) -> None:
    if size > most:
        raise ValueError(
            f"This problem is too large for cvxpy: {size:,} {what}, and the limit is {most:,}. "
            "Use solver='smo', which solves the same problem."
        )


def _positive_semidefinite(K: Array) -> Array:
    K = (K + K.T) / 2
    values = np.linalg.eigvalsh(K)
    if values[0] < -1e-7 * np.abs(values).max():
        raise ValueError(
            f"The kernel matrix is indefinite (it has the eigenvalue {values[0]:.3g}), so it "
            "breaks Mercer's condition and the dual is not concave. Use a positive semidefinite "
            "kernel such as 'rbf', or solver='smo', which stops at a local optimum."
        )
    return K - min(values[0], 0) * np.eye(len(K))
