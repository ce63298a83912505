"""Sequential minimal optimisation, on three scales.

Pairs of coefficients move inside a working set of a few hundred, whose kernel block fits in the
processor's cache. The scores of all rows are then updated in one batch. Once most coefficients
have settled at a bound, the same loop runs on the others alone.
"""

from dataclasses import replace

import numpy as np

from tsvm_lib._support import Array, jit
from tsvm_lib.problem import middle
from tsvm_lib.solvers.fast import newton
from tsvm_lib.solvers.fast.effort import Effort
from tsvm_lib.solvers.fast.iterate import Iterate, extremes, violations
from tsvm_lib.solvers.fast.start import repair_sums

WORKING_SET = 768
LARGEST_WORKING_SET = 1536
REDUCTION = 0.1  # a working set is solved only this far, since the rest will move next
SHRINK_ABOVE = 2000
SHRINK_EVERY = 4
CRAWL = 5  # steps a coefficient after which leaps are tried
LEAP_EVERY = 6
TINY = 100  # so few coefficients are solved to rounding error, at no noticeable cost
STALL = 300  # steps a coefficient after which Newton's method is tried


def improve(solution: Iterate, tol: float, effort: Effort) -> None:
    """Improve `solution` until its KKT violation, in float64, is at most `tol`."""
    problem = solution.problem
    rounding = problem.gram.rounding
    if rounding is None:
        for _ in range(3):  # a long move can leave a rounding error that a short one removes
            _descend(solution, tol, effort)
            if solution.violation <= tol:
                break
        return
    while effort.left:
        _descend(solution, 0.8 * tol, effort)
        # Rounding errors add up like a random walk. Recompute the scores they could have misled.
        error = rounding * np.sqrt(solution.squared_moves)
        doubtful = error[problem.point] > 0.1 * tol
        if doubtful.any():
            doubtful &= urgency(solution)[0] > -(error[problem.point] + tol)
        if not doubtful.any():
            return
        rows = np.unique(problem.point[doubtful])
        solution.scores[rows] = solution.exact_scores(rows)
        solution.squared_moves = solution.squared_moves + np.zeros(len(error))
        solution.squared_moves[rows] = 0


def urgency(solution: Iterate) -> tuple[Array, Array, float]:
    """How much each coefficient wants to move (negative: to stay), its residual, the violation."""
    p, a, gradient = solution.problem, solution.a, solution.gradient
    violation, top, bottom = extremes(p, a, gradient)
    residual = gradient - middle(top, bottom)[p.group]
    return violations(p, a, residual), residual, violation


def _descend(solution: Iterate, tol: float, effort: Effort) -> None:
    p = solution.problem
    movable = (p.lo < p.hi).nonzero()[0]
    if len(movable) <= WORKING_SET:
        _solve_whole(solution, movable, tol, effort)
        return
    if len(movable) < p.size / 2:
        _descend_on(solution, movable, tol, effort)
        return
    previous, crawling, earlier = movable[:0], effort.steps + CRAWL * p.size, None
    for batch in range(1, effort.left + 1):
        if effort.steps > crawling and batch % LEAP_EVERY == 0:
            before, earlier = earlier, solution.a.copy()
            if before is not None:
                _leap(solution, solution.a - before)
        gradient = solution.gradient
        violation, top, bottom = extremes(p, solution.a, gradient)
        if violation <= tol or not effort.left:
            return
        if batch % SHRINK_EVERY == 0:
            unsettled = _unsettled(solution, gradient, top, bottom)
            if len(unsettled) <= WORKING_SET or SHRINK_ABOVE < p.size > 3 * len(unsettled):
                _descend_on(solution, unsettled, max(tol, 0.01 * violation), effort)
                continue
        chosen, previous = _working_set(solution, gradient, previous)
        residual = gradient[chosen] - middle(top, bottom)[p.group[chosen]]
        a, bounds = solution.a[chosen], (p.lo[chosen], p.hi[chosen], p.group[chosen])
        reduction = max(REDUCTION, 0.9 * tol / violation)
        budget = min(10 * len(chosen), effort.left)
        K = p.gram.block(p.point[chosen])
        steps = jit.smo_steps(K, residual, a, *bounds, reduction, budget)
        solution.move(chosen, a)
        effort.spend(max(steps, 1), violation)


def _leap(solution: Iterate, trend: Array) -> None:
    """Follow the recent trend of the free coefficients, along a valley that pairs only crawl."""
    p, start = solution.problem, replace(solution)
    free = np.flatnonzero((start.a > p.lo) & (start.a < p.hi))
    direction, group = trend[free], p.group[free]
    direction -= (np.bincount(group, direction) / np.maximum(np.bincount(group), 1))[group]

    def attempt(values: Array) -> Iterate:
        trial = replace(start, a=start.a.copy(), scores=start.scores.copy())
        trial.move(slice(None), values)
        return trial

    step = np.bincount(free, direction, p.size)
    slope = start.gradient @ step
    curvature = slope - attempt(start.a + step).gradient @ step
    if slope <= 0:
        return
    length = slope / max(curvature, slope / 100)
    for _ in range(4):  # the bounds bend a long leap, so it may overshoot
        trial = attempt(repair_sums(p, (start.a + length * step).clip(p.lo, p.hi), start.gradient))
        if (start.gradient + trial.gradient) @ (trial.a - start.a) > 0:
            solution.a, solution.scores, solution.squared_moves = (
                trial.a,
                trial.scores,
                trial.squared_moves,
            )
            return
        length /= 3


def _unsettled(solution: Iterate, gradient: Array, top: Array, bottom: Array) -> Array:
    """The coefficients that could be half of a violating pair."""
    p, a = solution.problem, solution.a
    rises = (a < p.hi) & (gradient >= bottom[p.group])
    falls = (a > p.lo) & (gradient <= top[p.group])
    return np.flatnonzero(rises | falls | ((a > p.lo) & (a < p.hi)))


def _working_set(solution: Iterate, gradient: Array, previous: Array) -> tuple[Array, Array]:
    """The steepest coefficients each way, with the previous pick to prevent zigzagging."""
    p, a = solution.problem, solution.a
    # Free coefficients settle only together, so the set grows with their number.
    n_free = int(np.count_nonzero((a > p.lo) & (a < p.hi)))
    count = min(max(WORKING_SET, 5 * n_free // 2), LARGEST_WORKING_SET) // (4 * len(p.total))
    picks = []
    for group in range(len(p.total)):
        for slope, may_move in ((-gradient, a < p.hi), (gradient, a > p.lo)):
            candidates = np.flatnonzero(may_move & (p.group == group))
            if len(candidates) > count:
                candidates = candidates[np.argpartition(slope[candidates], count)[:count]]
            picks.append(candidates)
    fresh = np.concatenate(picks)
    chosen = np.zeros(p.size, bool)
    chosen[fresh] = chosen[previous] = True
    return np.flatnonzero(chosen), fresh


def _descend_on(solution: Iterate, variables: Array, tol: float, effort: Effort) -> None:
    if len(variables) <= WORKING_SET:
        _solve_whole(solution, variables, tol, effort)
        return
    part = solution.restricted(variables)
    _descend(part, tol, effort)
    solution.move(variables, part.a)


def _solve_whole(solution: Iterate, variables: Array, tol: float, effort: Effort) -> None:
    """Solve for a few coefficients together, holding the others."""
    if not len(variables):
        return
    p = solution.problem
    K, gradient = p.gram.block(p.point[variables]), solution.gradient[variables]
    a, bounds = solution.a[variables], (p.lo[variables], p.hi[variables], p.group[variables])
    ends = np.empty((2, len(p.total)))
    aim = tol * 1e-8 if len(a) <= TINY else tol
    patience, stalled = STALL * len(a), False
    while effort.left:
        violation = jit.extremes(gradient, a, *bounds, ends)
        if violation <= (aim if patience > 0 else tol):
            break
        if patience <= 0 and not stalled:
            # Pairs crawl along the narrow valleys of a large C or unscaled features.
            stalled = True
            newton.improve_block(K, gradient, a, *bounds, tol, effort)
            continue
        before, residual = a.copy(), gradient - middle(*ends)[bounds[2]]
        budget = min(STALL * len(a), effort.left)
        steps = jit.smo_steps(K, residual, a, *bounds, max(1e-3, 0.9 * aim / violation), budget)
        gradient -= K @ (a - before)
        patience -= max(steps, 20 * len(a))
        effort.spend(max(steps, 20 * len(a) * stalled, 1), violation)
    solution.move(variables, a)
