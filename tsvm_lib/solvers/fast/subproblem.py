"""Solving for so few coefficients that their whole block of K is one working set."""

import numpy as np

from tsvm_lib._support import Array, jit
from tsvm_lib.problem import middle
from tsvm_lib.solvers.fast import newton
from tsvm_lib.solvers.fast.effort import Effort
from tsvm_lib.solvers.fast.iterate import Iterate

MAX_EXACT_SIZE = 100  # so few coefficients are solved to rounding error, at no noticeable cost
EXACT_TOL = 1e-8  # their tolerance, as a share of `tol`
MIN_REDUCTION = 1e-3  # of the violation in one run of steps, whose own gradient may be float32
OVERSHOOT = 0.9  # aim a little below the tolerance, so that rounding does not call for another run
# These two count steps for each coefficient.
STEPS_BEFORE_NEWTON = 300  # pairs that need more are zigzagging
MIN_RUN_STEPS = 20  # a run counts as at least so many, so that runs without progress come to an end


def solve(solution: Iterate, variables: Array, tol: float, effort: Effort) -> None:
    """Improve the coefficients `variables` until their KKT violation is `tol`; hold the others."""
    size = len(variables)
    if size == 0:
        return
    p = solution.problem
    K = p.gram.block(p.point[variables])
    a, gradient = solution.a[variables], solution.gradient[variables]
    lo, hi, group = p.lo[variables], p.hi[variables], p.group[variables]
    ends = np.empty((2, len(p.total)))  # the least and the greatest b
    aim = tol * EXACT_TOL if size <= MAX_EXACT_SIZE else tol
    patience, tried_newton = STEPS_BEFORE_NEWTON * size, False
    while effort.left:
        violation = jit.intercept_range(gradient, a, lo, hi, group, ends)
        is_slow = patience <= 0
        if violation <= (tol if is_slow else aim):
            break
        if is_slow and not tried_newton:  # the narrow valleys of a large C or unscaled features
            newton.improve_block(K, gradient, a, lo, hi, group, tol, effort)
            tried_newton = True
            continue
        before = a.copy()
        residual = gradient - middle(*ends)[group]
        reduction = max(MIN_REDUCTION, OVERSHOOT * aim / violation)
        max_steps = min(STEPS_BEFORE_NEWTON * size, effort.left)
        steps = jit.smo_steps(K, residual, a, lo, hi, group, reduction, max_steps)
        gradient -= K @ (a - before)
        counted_steps = max(steps, MIN_RUN_STEPS * size)
        patience -= counted_steps
        effort.spend(counted_steps if tried_newton else max(steps, 1), violation)
    solution.move(variables, a)
