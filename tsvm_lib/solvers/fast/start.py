"""Feasible points to start from."""

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.problem import Problem, Solution
from tsvm_lib.solvers.fast.iterate import Iterate

SUM_ROUNDING = 1e-14  # of sum |a|: a smaller error in a sum is only rounding
ROOM_ROUNDING = 1e-9  # the share of a shortfall that rounding may leave without room
MIN_RESIDUAL = 1e-6  # a smaller one has no sign to trust


def repair_sums(problem: Problem, a: Array, gradient: Array) -> Array:
    """Restore each group's sum by moving the coefficients whose gradient most favours it."""
    a = a.copy()
    for group, shortfall in enumerate(problem.total - problem.by_group(a)):
        if abs(shortfall) <= SUM_ROUNDING * np.abs(a).sum():
            continue
        sign, bound = (1, problem.hi) if shortfall > 0 else (-1, problem.lo)
        movable = (problem.group == group) & (a != bound)
        free = movable & (a > problem.lo) & (a < problem.hi)
        room = np.minimum(np.abs(bound - a), abs(shortfall))
        if room[free].sum() >= abs(shortfall):  # spread thinly, and no support vector is made
            a[free] += shortfall * (room[free] / room[free].sum())
            continue
        order = np.flatnonzero(movable)
        order = order[np.argsort(-sign * gradient[order], kind="stable")]
        room_so_far = np.cumsum(room[order])
        if not len(order) or room_so_far[-1] < abs(shortfall) * (1 - ROOM_ROUNDING):
            raise ValueError("No coefficients within these bounds have the required sum.")
        last = min(np.searchsorted(room_so_far, abs(shortfall)), len(order) - 1)
        a[order[:last]] = bound[order[:last]]
        made_up = room_so_far[last] - room[order[last]]
        a[order[last]] += sign * (abs(shortfall) - made_up)
    return a.clip(problem.lo, problem.hi)


def first_guess(problem: Problem, previous: Solution | None) -> Array:
    """Zero, or the previous answer adapted to new bounds; feasible either way."""
    if previous is None:
        a = np.minimum(np.maximum(problem.lo, 0.0), problem.hi)
        if a.any() or problem.total.any():
            return repair_sums(problem, a, problem.z)
        return a
    old = previous.problem
    if old.size != problem.size or len(old.gram) != len(problem.gram):
        raise ValueError("A warm start must come from a problem on the same rows.")
    residual = problem.z - previous.scores[problem.point] - previous.intercepts[old.group]
    # A coefficient whose bounds have changed goes to the one that its gradient points at.
    pointed = np.where(residual > 0, problem.hi, problem.lo)
    changed = (problem.lo != old.lo) | (problem.hi != old.hi)
    is_clear = np.abs(residual) > max(previous.violation, MIN_RESIDUAL)
    jumps = changed & is_clear & np.isfinite(pointed)
    a = np.where(jumps, pointed, previous.a).clip(problem.lo, problem.hi)
    return repair_sums(problem, a, residual)


def starting_point(problem: Problem, previous: Solution | None) -> Iterate:
    """`first_guess` with its scores. On the same Gram only the changes cost kernel rows."""
    if previous is not None and previous.problem.gram is problem.gram:
        start = Iterate(problem, previous.a.copy(), previous.scores.copy())
        start.squared_moves = getattr(previous, "squared_moves", 0.0)
    else:
        start = Iterate.zero(problem)
    guess = first_guess(problem, previous)
    if previous is not None or guess.any():
        start.move(slice(None), guess)
    return start
