"""solver="cvxpy-dual": hand a Problem to `formulations`, and tidy up the answer."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.problem import Problem, Solution
from tsvm_lib.solvers import formulations

MAX_COEFFICIENTS = 3000  # an interior-point method takes about a minute at this size

# Takes the problem, its movable coefficients, and the z and total that the fixed ones leave them.
Formulation = Callable[[Problem, Array, Array, Array], Array]


def dual_form(problem: Problem, movable: Array, z: Array, total: Array) -> Array:
    if len(movable) > MAX_COEFFICIENTS:
        raise ValueError(
            f"This problem is too large for cvxpy: {len(movable):,} coefficients, and the limit is "
            f"{MAX_COEFFICIENTS:,}. Use solver='smo', which solves the same problem."
        )
    rows, lo, hi = problem.point[movable], problem.lo[movable], problem.hi[movable]
    gram = problem.gram
    K = gram[np.ix_(rows, rows)] if isinstance(gram, np.ndarray) else gram.block(rows)
    K = _positive_semidefinite(K)
    if is_classification(z, lo, hi, total):
        alpha, _ = formulations.dual(K, y=z, C=hi - lo)
        return z * alpha
    groups = np.eye(len(total))[problem.group[movable]]
    return formulations.general_dual(K, z, lo, hi, groups, total)


def is_classification(z: Array, lo: Array, hi: Array, total: Array) -> bool:
    """Whether this is the soft-margin SVM, with labels z and costs hi - lo."""
    is_positive, is_negative = (z == 1) & (lo == 0), (z == -1) & (hi == 0)
    is_soft = np.isfinite(hi - lo)
    return total.tolist() == [0] and bool(np.all((is_positive | is_negative) & is_soft))


def solve(problem: Problem, formulation: Formulation) -> Solution:
    """Solve for the coefficients that may move."""
    is_plain = isinstance(problem.gram, np.ndarray)
    scores = problem.scores if is_plain else partial(_scores_from_cache, problem)
    movable = np.flatnonzero(problem.lo < problem.hi)
    a = np.where(problem.lo < problem.hi, 0.0, problem.lo)
    z = Solution(problem, a, scores(a)).gradient[movable]
    a[movable] = formulation(problem, movable, z, problem.total - problem.by_group(a))
    a = a.clip(problem.lo, problem.hi)
    a = _snapped_to_bounds(Solution(problem, a, scores(a)))
    return Solution(problem, a, scores(a))


def _scores_from_cache(problem: Problem, a: Array) -> Array:
    """K a, from the rows that the Gram already holds where it can."""
    coefs = problem.by_point(a)
    return problem.gram.dot(np.flatnonzero(coefs), coefs[coefs != 0])


def _snapped_to_bounds(solution: Solution) -> Array:
    """An interior-point method only nears a bound, so every example would be a support vector."""
    p, a = solution.problem, solution.a
    residual = solution.gradient - solution.intercepts[p.group]
    distance = np.minimum(a - p.lo, p.hi - a)
    freedom = np.minimum(distance, np.abs(a).max())  # clearly free coefficients know b best
    if (p.by_group(freedom) > 0).all():
        residual -= (p.by_group(freedom * residual) / p.by_group(freedom))[p.group]
    # The harder the gradient presses a coefficient against its bound, the further off it may be.
    scale = np.abs(p.gram.diagonal()).mean() or 1.0
    size = max(np.abs(a).max(), 1e-3 * min((p.hi - p.lo).max(), 1 / scale))  # a may be all noise
    is_close = distance <= size * np.clip(np.abs(residual), 1e-10, 1e-5)
    a = np.where(is_close, np.where(a - p.lo < p.hi - a, p.lo, p.hi), a)
    # The free coefficients make up what snapping took from the sum.
    freedom[is_close] = 0
    shortfall = (p.total - p.by_group(a)) / np.maximum(p.by_group(freedom), 1e-300)
    return a + freedom * shortfall.clip(-1, 1)[p.group]


def _positive_semidefinite(K: Array) -> Array:
    """K without the negative eigenvalues that rounding gives it. Larger ones are refused."""
    K = (K + K.T) / 2
    values = np.linalg.eigvalsh(K)
    if values[0] < -1e-7 * np.abs(values).max():
        raise ValueError(
            f"The kernel matrix is indefinite (it has the eigenvalue {values[0]:.3g}), so it "
            "breaks Mercer's condition and the dual is not concave. Use a positive semidefinite "
            "kernel such as 'rbf', or solver='smo', which stops at a local optimum."
        )
    return K - min(values[0], 0) * np.eye(len(K))
