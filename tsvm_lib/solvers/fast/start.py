"""Feasible points to start from."""

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.problem import Problem, Solution
from tsvm_lib.solvers.fast.iterate import Iterate


def repair_sums(problem: Problem, a: Array, gradient: Array) -> Array:
    """Restore each group's sum by moving the coefficients that are most willing to move."""
    a = a.copy()
    for group, shortfall in enumerate(problem.total - problem.by_group(a)):
        if abs(shortfall) <= 1e-14 * np.abs(a).sum():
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
        reach = np.cumsum(room[order])
        if not len(order) or reach[-1] < abs(shortfall) * (1 - 1e-9):
            raise ValueError("No coefficients within these bounds have the required sum.")
        last = min(np.searchsorted(reach, abs(shortfall)), len(order) - 1)
        a[order[:last]] = bound[order[:last]]
        a[order[last]] += sign * (abs(shortfall) - (reach[last] - room[order[last]]))
    return a.clip(problem.lo, problem.hi)


def first_guess(problem: Problem, previous: Solution | None) -> Array:
    """Zero, or the previous answer adapted to new bounds; feasible either way."""
    if previous is None:
        a = np.minimum(np.maximum(problem.lo, 0.0), problem.hi)
        return repair_sums(problem, a, problem.z) if a.any() or problem.total.any() else a
    old = previous.problem
    if old.size != problem.size or len(old.gram) != len(problem.gram):
        raise ValueError("A warm start must come from a problem on the same rows.")
    residual = problem.z - previous.scores[problem.point] - previous.intercepts[old.group]
    # A coefficient whose bounds have changed goes to the one that its gradient points at.
    pointed = np.where(residual > 0, problem.hi, problem.lo)
    changed = (problem.lo != old.lo) | (problem.hi != old.hi)
    jumps = changed & (np.abs(residual) > max(previous.violation, 1e-6)) & np.isfinite(pointed)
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
