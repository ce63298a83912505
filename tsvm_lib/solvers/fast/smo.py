"""Sequential minimal optimisation (SMO), on three scales.

Pairs of coefficients move inside a working set of a few hundred, whose kernel block fits in the
processor's cache. The scores of all rows are then updated in one batch. Once most coefficients
have settled at a bound, the same loop runs on the others alone, which is called shrinking.
"""

import numpy as np

from tsvm_lib._support import Array, jit
from tsvm_lib.problem import middle
from tsvm_lib.solvers.fast import kkt, subproblem, working_set
from tsvm_lib.solvers.fast.effort import Effort
from tsvm_lib.solvers.fast.extrapolation import extrapolate
from tsvm_lib.solvers.fast.iterate import Iterate
from tsvm_lib.solvers.fast.precision import FLOAT32_TOL, recompute_doubtful_scores

MAX_RUNS = 3  # a long move can leave a rounding error that a short one removes
REDUCTION = 0.1  # of a working set's violation: no further, since the rest will move next
WORKING_SET_STEPS = 10  # the most for each of its coefficients, for the same reason

SHRINK_EVERY = 4  # working sets: looking costs a pass over all the coefficients
SHRINK_ABOVE = 2000  # coefficients: a smaller problem does not repay a Gram of its own
SHRINK_FACTOR = 3  # nor does one that becomes fewer times smaller than this
SHRUNK_REDUCTION = 0.01  # of the violation, before those set aside are looked at again

STEPS_BEFORE_EXTRAPOLATION = 5  # for each coefficient: an easy problem is solved by then
EXTRAPOLATE_EVERY = 6  # working sets, over which the zigzags cancel and leave a trend


def improve(solution: Iterate, tol: float, effort: Effort) -> None:
    """Improve `solution` until its KKT violation, in float64, is at most `tol`."""
    is_float64 = solution.problem.gram.rounding is None
    if is_float64:
        for _ in range(MAX_RUNS):
            _optimise(solution, tol, effort)
            if solution.violation <= tol:
                return
    else:
        while effort.left:
            _optimise(solution, FLOAT32_TOL * tol, effort)
            if not recompute_doubtful_scores(solution, tol):
                return


def _optimise(solution: Iterate, tol: float, effort: Effort) -> None:
    """Reach `tol` by the running scores, leaving out any coefficients that are fixed."""
    p = solution.problem
    movable = (p.lo < p.hi).nonzero()[0]
    if len(movable) <= working_set.SIZE or len(movable) < p.size / 2:
        _optimise_only(solution, movable, tol, effort)
    else:
        _optimise_by_working_sets(solution, tol, effort)


def _optimise_only(solution: Iterate, variables: Array, tol: float, effort: Effort) -> None:
    """Optimise the coefficients `variables`, holding the others."""
    if len(variables) <= working_set.SIZE:
        subproblem.solve(solution, variables, tol, effort)
        return
    part = solution.restricted(variables)
    _optimise(part, tol, effort)
    solution.move(variables, part.a)


def _optimise_by_working_sets(solution: Iterate, tol: float, effort: Effort) -> None:
    p = solution.problem
    previous = np.empty(0, np.intp)  # the new half of the last working set
    extrapolate_after = effort.steps + STEPS_BEFORE_EXTRAPOLATION * p.size
    trend_start = None
    for batch in range(1, effort.left + 1):
        if effort.steps > extrapolate_after and batch % EXTRAPOLATE_EVERY == 0:
            current = solution.a.copy()
            if trend_start is not None:
                extrapolate(solution, current - trend_start)
            trend_start = current

        gradient = solution.gradient
        violation, least, greatest = kkt.intercept_range(p, solution.a, gradient)
        if violation <= tol or not effort.left:
            return

        if batch % SHRINK_EVERY == 0:
            active = working_set.active(solution, gradient, least, greatest)
            if _shrinking_pays(p.size, len(active)):
                _optimise_only(solution, active, max(tol, SHRUNK_REDUCTION * violation), effort)
                continue

        chosen, previous = working_set.select(solution, gradient, previous)
        a, lo, hi, group = solution.a[chosen], p.lo[chosen], p.hi[chosen], p.group[chosen]
        residual = gradient[chosen] - middle(least, greatest)[group]
        reduction = max(REDUCTION, subproblem.OVERSHOOT * tol / violation)
        max_steps = min(WORKING_SET_STEPS * len(chosen), effort.left)
        K = p.gram.block(p.point[chosen])
        steps = jit.smo_steps(K, residual, a, lo, hi, group, reduction, max_steps)
        solution.move(chosen, a)
        effort.spend(max(steps, 1), violation)


def _shrinking_pays(size: int, n_active: int) -> bool:
    if n_active <= working_set.SIZE:
        return True
    return size > SHRINK_ABOVE and size > SHRINK_FACTOR * n_active
