"""solver="cvxpy-primal": solve a Problem for w, and read its coefficients off the multipliers."""

import cvxpy as cp
import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.gram import as_gram
from tsvm_lib.problem import Problem
from tsvm_lib.solvers import formulations
from tsvm_lib.solvers.cvxpy_dual import is_classification

MAX_FEATURE_VALUES = 2_000_000  # an interior-point method takes about a minute at this size


def primal_form(problem: Problem, movable: Array, z: Array, total: Array) -> Array:
    """A formulation for `cvxpy_dual.solve`."""
    features, lo, hi = as_gram(problem.gram).features, problem.lo[movable], problem.hi[movable]
    if features is None or (np.minimum(-lo, hi) != 0).any():
        raise ValueError(
            "The primal needs explicit features (a linear kernel) and coefficients of one "
            "sign each. Use solver='cvxpy-dual'."
        )
    X, y, C = features[problem.point[movable]], np.sign(lo + hi), hi - lo
    if X.size > MAX_FEATURE_VALUES:
        raise ValueError(
            f"This problem is too large for cvxpy: {X.size:,} feature values, and the limit is "
            f"{MAX_FEATURE_VALUES:,}. Use solver='smo', which solves the same problem."
        )
    if is_classification(z, lo, hi, total):
        _, _, alpha = formulations.primal(X, y, C)
        return y * alpha
    groups = np.eye(len(total))[problem.group[movable]]
    return y * general_primal(X, y, C, y * z, groups, total)


def general_primal(
    X: Array, y: Array, C: Array, margin: Array, groups: Array, total: Array
) -> Array:
    """minimise 1/2 |w|^2 + total.b + C.xi  subject to  y (Xw + b) >= margin - xi,  xi >= 0.

    This covers regression and the hard margin. Each group has its own b. Returns the multipliers
    alpha (n,) of the margin constraints.
    """
    w, b = cp.Variable(X.shape[1]), cp.Variable(len(total))
    objective = cp.sum_squares(w) / 2 + total @ b
    xi: cp.Expression = cp.Constant(0)
    if np.isfinite(C).all():  # a hard margin has no slack
        xi = cp.Variable(len(y), nonneg=True)
        objective += C @ xi
    margins = cp.multiply(y, X @ w + groups @ b) >= margin - xi
    formulations.run_clarabel(cp.Problem(cp.Minimize(objective), [margins]))
    return np.asarray(margins.dual_value)
