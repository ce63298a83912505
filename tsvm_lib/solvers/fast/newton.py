"""Newton's method for a few features: a linear kernel, or a low-rank one.

Adding -(a - centre)^2 / (2 sigma) to the dual rounds the corner of the hinge, and gives
    a(w, b) = clip(centre + sigma (z - F w - b), lo, hi).
Newton's method solves w = F'a and sum(a) = total for (w, b). The centre then moves to that a, and
the corner is sharpened (the proximal point method). The number of steps hardly depends on the
number of rows, on C, or on the scale of the features.
"""

import numpy as np
from numpy.linalg import norm
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from scipy.optimize import brentq
from scipy.sparse import issparse

from tsvm_lib._support import Array, jit
from tsvm_lib._support.threads import each, spans
from tsvm_lib.gram import FeatureGram
from tsvm_lib.problem import Problem, Solution
from tsvm_lib.solvers.fast.effort import Effort
from tsvm_lib.solvers.fast.iterate import Iterate, violations
from tsvm_lib.solvers.fast.start import repair_sums

SHARPEN = 5
MAX_ROUNDS = 40
MAX_NEWTON_STEPS = 200


def improve(solution: Iterate, tol: float, effort: Effort, near: Solution | None = None) -> None:
    """Improve `solution`, starting the search for w from the solution `near` if there is one."""
    p = solution.problem
    width = p.hi - p.lo
    width = np.minimum(width, width[np.isfinite(width)].sum())
    corner = solution.violation / 2  # how wide the rounded part is
    if near is not None:
        corner = min(corner / 10, 0.05 * np.abs(p.z).max())
    for _ in range(MAX_ROUNDS):
        violation = solution.violation
        if violation <= tol or not effort.left:
            return
        corner, start = max(corner, tol / 4), near or solution
        residual = p.z - start.scores[p.point] - start.intercepts[p.group]
        # Only the rows near the margin can change sides in this round.
        reach = 4 * corner + (2 * violation if near is None else 0)
        active = np.flatnonzero(violations(p, solution.a, residual) > -reach)
        if (
            3 * len(active) > p.size
            or np.bincount(p.group[active], minlength=len(p.total)).min() < 2
        ):
            active, part = np.arange(p.size), solution
        else:
            part = solution.restricted(active)
        w_error = _combine(p, start.a - solution.a)
        a = _proximal_step(part, residual[active], w_error, width[active] / corner, tol, effort)
        solution.move(active, repair_sums(part.problem, a, residual[active]))
        near, corner = None, corner / SHARPEN


def _combine(p: Problem, coefs: Array) -> Array:
    """F'coefs."""
    assert isinstance(p.gram, FeatureGram)
    changed = np.flatnonzero(coefs != 0)
    return p.gram.combine(p.point[changed], coefs[changed])


def _proximal_step(
    centre: Iterate, residual: Array, w_error: Array, sigma: Array, tol: float, effort: Effort
) -> Array:
    """Start from the (w, b) at which z - F w - b is `residual`, and w - F'centre is `w_error`."""
    p, gram = centre.problem, centre.problem.gram
    assert isinstance(gram, FeatureGram)
    u = centre.a + sigma * residual
    a = u.clip(p.lo, p.hi)
    w_error = w_error - _combine(p, a - centre.a)
    longest = np.sqrt(gram.diagonal().max())
    for _ in range(MAX_NEWTON_STEPS):
        sum_error = p.total - p.by_group(a)
        error = longest * norm(w_error) + longest**2 * np.abs(sum_error).sum()
        effort.spend(1, error)
        rounding = 2e-16 * longest * norm(longest * a)  # no step can get below it
        if error <= max(tol / 10, rounding) or not effort.left:
            break
        gradient = np.r_[w_error, sum_error]
        direction = -_solve_hessian(p, np.flatnonzero((u == a) & (sigma > 0)), sigma, gradient)
        dw, db = direction[: len(w_error)], direction[len(w_error) :]
        df = gram.project(dw)[p.point] + db[p.group]
        du = -sigma * df
        t = _line_search(p, u, du, df, gradient @ direction, dw @ dw)
        u += t * du
        moved = u.clip(p.lo, p.hi)
        w_error += t * dw - _combine(p, moved - a)
        a = moved
        if t == 0:
            break
    return a


def _solve_hessian(p: Problem, free: Array, sigma: Array, gradient: Array) -> Array:
    """Only the coefficients strictly between their bounds give the problem curvature."""
    n_features, n_groups = p.gram.features.shape[1], len(p.total)

    def curvature(span: slice) -> Array:
        k = free[span]
        rows = p.gram.features[p.point[k]]
        rows = np.hstack([rows.toarray() if issparse(rows) else rows, np.eye(n_groups)[p.group[k]]])
        rows *= np.sqrt(sigma[k])[:, None]
        return rows.T @ rows

    ridge = np.r_[np.ones(n_features), np.full(n_groups, 1e-9 * sigma.max())]
    H = sum(each(curvature, spans(len(free), max(2048, len(free) // 128))), np.diag(ridge))
    H[np.diag_indices_from(H)] *= 1 + 1e-13
    try:
        return cho_solve(cho_factor(H, check_finite=False), gradient, check_finite=False)
    except LinAlgError:  # rounding has swallowed the ridge
        return np.linalg.lstsq(H, gradient)[0]


def _line_search(p: Problem, u: Array, du: Array, df: Array, slope: float, bend: float) -> float:
    """The step at which the derivative along the line, piecewise linear and rising, is zero."""
    at_zero = jit.clipped_dot(u, du, 0.0, p.lo, p.hi, df)
    line = slope + at_zero, bend, u, du, p.lo, p.hi, df
    if slope >= 0:
        return 0.0
    if _derivative(1.0, *line) <= -1e-6 * slope:
        return 1.0
    return float(brentq(_derivative, 0.0, 1.0, line, xtol=1e-300, rtol=1e-2, disp=False))


def _derivative(t: float, offset: float, bend: float, u: Array, du: Array, *rest: Array) -> float:
    return offset + t * bend - jit.clipped_dot(u, du, t, *rest)


def improve_block(
    K: Array,
    gradient: Array,
    a: Array,
    lo: Array,
    hi: Array,
    group: Array,
    tol: float,
    effort: Effort,
) -> None:
    """Improve `a` and its `gradient` in place, through features that factor the small matrix K."""
    values, vectors = np.linalg.eigh(K.astype(np.float64))
    noise = 10 * np.finfo(K.dtype).eps * values[-1]
    if values[-1] <= 0 or values[0] < -noise:  # an indefinite kernel has no features
        return
    kept = values > max(-values[0], 1e-16 * values[-1])
    features = np.ascontiguousarray(vectors[:, kept] * np.sqrt(values[kept]))
    total = np.bincount(group, a)
    problem = Problem(FeatureGram(features), gradient, lo, hi, total, group=group)
    block = Iterate(problem, a.copy(), np.zeros(len(a)))
    improve(block, tol / 2, effort)
    step = block.a - a
    change = K @ step
    if gradient @ step > step @ change / 2:
        a[:], gradient[:] = block.a, gradient - change
