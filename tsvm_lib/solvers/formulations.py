"""The SVM's primal and dual in cvxpy, as they stand on paper. Chapters 1 to 3 derive them.

X holds n examples (rows) of d features, y their labels +1 or -1, and K their kernel matrix (n, n).
C is the cost of slack: one number, or one for each example.
"""

import warnings

import cvxpy as cp
import numpy as np

from tsvm_lib._support import Array


class NoOptimum(ValueError):
    """cvxpy found the problem infeasible or unbounded, or could not solve it."""


def primal(X: Array, y: Array, C: Array | float) -> tuple[Array, float, Array]:
    """minimise 1/2 |w|^2 + sum C xi  subject to  y (w.x + b) >= 1 - xi,  xi >= 0.

    Returns w (d,), b, and the margin constraints' multipliers alpha (n,), which solve the dual.
    """
    w, b, xi = cp.Variable(X.shape[1]), cp.Variable(), cp.Variable(len(y), nonneg=True)
    margins = cp.multiply(y, X @ w + b) >= 1 - xi
    objective = cp.sum_squares(w) / 2 + cp.sum(cp.multiply(C, xi))
    run_clarabel(cp.Problem(cp.Minimize(objective), [margins]))
    return np.asarray(w.value), float(np.asarray(b.value)), np.asarray(margins.dual_value)


def dual(K: Array, y: Array, C: Array | float) -> tuple[Array, float]:
    """maximise sum alpha - 1/2 alpha'Q alpha  subject to  y.alpha = 0,  0 <= alpha <= C.

    Q_ij is y_i y_j K_ij. Returns alpha (n,) and b, which is the multiplier of the equality. The
    classifier is the sign of f(x) = sum_i alpha_i y_i k(x_i, x) + b.
    """
    alpha = cp.Variable(len(y))
    Q = cp.psd_wrap(np.outer(y, y) * K)  # a kernel matrix is positive semidefinite
    objective = cp.sum(alpha) - cp.quad_form(alpha, Q) / 2
    equality = y @ alpha == 0
    run_clarabel(cp.Problem(cp.Maximize(objective), [equality, alpha >= 0, alpha <= C]))
    return np.asarray(alpha.value), float(equality.dual_value)


def general_dual(K: Array, z: Array, lo: Array, hi: Array, groups: Array, total: Array) -> Array:
    """maximise z.a - 1/2 a'Ka  subject to  sum a = total,  lo <= a <= hi.

    With a = y alpha and z = y this is `dual`. Later chapters need other z and bounds.
    groups : (n, n_groups) of 0 and 1, since each group of coefficients may have its own sum.
    """
    a = cp.Variable(len(z), bounds=[lo, hi])
    objective = z @ a - cp.quad_form(a, cp.psd_wrap(K)) / 2
    run_clarabel(cp.Problem(cp.Maximize(objective), [groups.T @ a == total]))
    return np.asarray(a.value)


def run_clarabel(program: cp.Problem) -> None:
    """Solve by Clarabel, since cvxpy's default can give alpha < 0. If it fails, ask for less.

    An inexact answer is let through, because `Solver` checks every answer's KKT conditions.
    """
    for accuracy in (1e-12, 1e-10, 1e-8):
        options = dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), accuracy)
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                program.solve(solver=cp.CLARABEL, warm_start=False, **options)
            break
        except cp.SolverError:
            continue
    if program.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE, cp.USER_LIMIT):
        raise NoOptimum(
            f"cvxpy found the problem {program.status or 'too hard for floating point'}. "
            "Scale the features, use a smaller finite C, or use solver='smo'."
        )
