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
from tsvm_lib.solvers.fast import kkt
from tsvm_lib.solvers.fast.effort import Effort
from tsvm_lib.solvers.fast.iterate import Iterate
from tsvm_lib.solvers.fast.start import repair_sums

# The corner is the range of residuals over which a coefficient goes from one bound to the other.
SHARPEN = 5  # times narrower each round: the last answer is then still a good start
MAX_ROUNDS = 40  # SHARPEN to this power spans more digits than float64 has
WARM_SHARPEN = 10  # times narrower at once, when the search starts near the answer
MAX_WARM_CORNER = 0.05  # of the largest |z|: a wider one would lose what that start knows
MIN_CORNER = 0.25  # of `tol`: a narrower one is harder, and no more use
REACH = 4  # corners: a row further from the margin is unlikely to change sides in one round
SHRINK_FACTOR = 3  # copying the active rows pays if they are this many times fewer

MAX_NEWTON_STEPS = 200  # in one round, in case rounding keeps it from ending
BELOW_TOL = 10  # a round is solved this many times finer than `tol`, to add no error of its own
FLOAT64_EPS = 2e-16
INTERCEPT_RIDGE = 1e-9  # of the largest sigma: b has no curvature if no coefficient is free
JITTER = 1e-13  # raises the Hessian's diagonal by this share, so that rounding leaves it definite
MIN_BATCH_ROWS, N_BATCHES = 2048, 128  # of the Hessian's sum: each batch holds a matrix its size
FLAT_SLOPE = 1e-6  # of the first slope: with so little left, the full step is taken
STEP_RTOL = 1e-2  # of the line search, since the next step makes up for it
EIGENVALUE_NOISE = 10  # times eps times the largest: rounding can make one so far negative
MIN_EIGENVALUE = 1e-16  # of the largest: float64 cannot tell a smaller one from 0


def improve(solution: Iterate, tol: float, effort: Effort, near: Solution | None = None) -> None:
    """Improve `solution`, whose Gram has features. The search for w starts at `near`, if given."""
    p = solution.problem
    width = p.hi - p.lo
    width = np.minimum(width, width[np.isfinite(width)].sum())  # the sum bounds an unbounded one
    corner = solution.violation / 2
    if near is not None:
        corner = min(corner / WARM_SHARPEN, MAX_WARM_CORNER * np.abs(p.z).max())
    for _ in range(MAX_ROUNDS):
        violation = solution.violation
        if violation <= tol or not effort.left:
            return
        corner = max(corner, MIN_CORNER * tol)
        start = near or solution
        reach = REACH * corner
        if near is None:
            reach += 2 * violation
        residual = p.z - start.scores[p.point] - start.intercepts[p.group]
        active = np.flatnonzero(kkt.violations(p, solution.a, residual) > -reach)
        if _shrinking_pays(p, active):
            part = solution.restricted(active)
        else:
            active, part = np.arange(p.size), solution
        w_error = _combine(p, start.a - solution.a)
        sigma = width[active] / corner
        a = _proximal_step(part, residual[active], w_error, sigma, tol, effort)
        solution.move(active, repair_sums(part.problem, a, residual[active]))
        near = None
        corner /= SHARPEN


def _shrinking_pays(p: Problem, active: Array) -> bool:
    """Whether the active coefficients are few, and yet each group has a pair that can move."""
    if SHRINK_FACTOR * len(active) > p.size:
        return False
    return bool(np.bincount(p.group[active], minlength=len(p.total)).min() >= 2)


def _combine(p: Problem, coefs: Array) -> Array:
    """F'coefs, shape (d,)."""
    changed = np.flatnonzero(coefs != 0)
    return p.gram.combine(p.point[changed], coefs[changed])


def _proximal_step(
    centre: Iterate, residual: Array, w_error: Array, sigma: Array, tol: float, effort: Effort
) -> Array:
    """The a (size,) that maximises the dual less sum (a - centre)^2 / (2 sigma).

    It starts from the (w, b) at which z - F w - b is `residual`, and w - F'centre is `w_error`.
    """
    p, gram = centre.problem, centre.problem.gram
    u = centre.a + sigma * residual  # a, before it is clipped
    a = u.clip(p.lo, p.hi)
    w_error = w_error - _combine(p, a - centre.a)
    radius = np.sqrt(gram.diagonal().max())  # it turns errors in w and a into errors in f
    for _ in range(MAX_NEWTON_STEPS):
        sum_error = p.total - p.by_group(a)
        error = radius * norm(w_error) + radius**2 * np.abs(sum_error).sum()
        effort.spend(1, error)
        rounding = FLOAT64_EPS * radius * norm(radius * a)  # no step can get below it
        if error <= max(tol / BELOW_TOL, rounding) or not effort.left:
            break
        gradient = np.r_[w_error, sum_error]
        free = np.flatnonzero((u == a) & (sigma > 0))
        direction = -_solve_hessian(p, free, sigma, gradient)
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
    """H^-1 gradient, shape (d + n_groups,), where H = ridge + sum over `free` of sigma_k r_k r_k'.

    r_k is a row of F and then a 1 for its group. A coefficient at a bound adds no curvature.
    """
    n_features, n_groups = p.gram.features.shape[1], len(p.total)

    def curvature(span: slice) -> Array:
        k = free[span]
        rows = p.gram.features[p.point[k]]
        if issparse(rows):
            rows = rows.toarray()
        rows = np.hstack([rows, np.eye(n_groups)[p.group[k]]])
        rows *= np.sqrt(sigma[k])[:, None]
        return rows.T @ rows

    ridge = np.r_[np.ones(n_features), np.full(n_groups, INTERCEPT_RIDGE * sigma.max())]
    batches = spans(len(free), max(MIN_BATCH_ROWS, len(free) // N_BATCHES))
    H = sum(each(curvature, batches), start=np.diag(ridge))
    H[np.diag_indices_from(H)] *= 1 + JITTER
    try:
        return cho_solve(cho_factor(H, check_finite=False), gradient, check_finite=False)
    except LinAlgError:  # rounding has swallowed the ridge
        return np.linalg.lstsq(H, gradient)[0]


def _line_search(
    p: Problem, u: Array, du: Array, df: Array, slope: float, curvature: float
) -> float:
    """The step t in [0, 1] at which the derivative along the line is zero.

    That is slope + t curvature - (a(t) - a(0)).df, with a(t) = clip(u + t du). It rises with t.
    """
    if slope >= 0:
        return 0.0
    offset = slope + jit.clipped_dot(u, du, 0.0, p.lo, p.hi, df)
    line = (offset, curvature, u, du, p.lo, p.hi, df)
    if _derivative(1.0, *line) <= -FLAT_SLOPE * slope:
        return 1.0
    return float(brentq(_derivative, 0.0, 1.0, line, xtol=1e-300, rtol=STEP_RTOL, disp=False))


def _derivative(
    t: float, offset: float, curvature: float, u: Array, du: Array, lo: Array, hi: Array, df: Array
) -> float:
    return offset + t * curvature - jit.clipped_dot(u, du, t, lo, hi, df)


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
    smallest, largest = values[0], values[-1]
    noise = EIGENVALUE_NOISE * np.finfo(K.dtype).eps * largest
    if largest <= 0 or smallest < -noise:  # an indefinite kernel has no features
        return
    kept = values > max(-smallest, MIN_EIGENVALUE * largest)
    features = np.ascontiguousarray(vectors[:, kept] * np.sqrt(values[kept]))
    total = np.bincount(group, a)
    problem = Problem(FeatureGram(features), gradient, lo, hi, total, group=group)
    block = Iterate(problem, a.copy(), np.zeros(len(a)))
    improve(block, tol / 2, effort)
    step = block.a - a
    change = K @ step
    if gradient @ step > step @ change / 2:  # the dual rises with K itself, too
        a[:], gradient[:] = block.a, gradient - change
