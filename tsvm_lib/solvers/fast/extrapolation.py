"""Extrapolation: a long step along the narrow valley in which SMO's pairs zigzag."""

from dataclasses import replace

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.solvers.fast.iterate import Iterate
from tsvm_lib.solvers.fast.start import repair_sums

MAX_LENGTH = 100  # times the trend, for a direction that has almost no curvature
MAX_ATTEMPTS = 4  # the bounds bend a long step, so it may overshoot; but each attempt costs a K a
BACKTRACK = 3  # each attempt is this many times shorter than the last


def extrapolate(solution: Iterate, trend: Array) -> None:
    """Move the free coefficients along their recent change, `trend` (size,), if the dual rises.

    Along d, the dual rises by t slope - t^2 curvature / 2, with slope = gradient.d and
    curvature = d'Kd. So the best length is t = slope / curvature.
    """
    p, a, gradient = solution.problem, solution.a, solution.gradient
    free = np.flatnonzero((a > p.lo) & (a < p.hi))
    change, group = trend[free], p.group[free]
    mean_change = np.bincount(group, change) / np.maximum(np.bincount(group), 1)
    direction = np.zeros(p.size)
    direction[free] = change - mean_change[group]  # which keeps each group's sum

    slope = gradient @ direction
    curvature = slope - _moved(solution, a + direction).gradient @ direction
    if slope <= 0:
        return
    length = slope / max(curvature, slope / MAX_LENGTH)
    for _ in range(MAX_ATTEMPTS):
        clipped = (a + length * direction).clip(p.lo, p.hi)
        trial = _moved(solution, repair_sums(p, clipped, gradient))
        gain = (gradient + trial.gradient) @ (trial.a - a) / 2  # exact, for a quadratic
        if gain > 0:
            solution.a, solution.scores = trial.a, trial.scores
            solution.squared_moves = trial.squared_moves
            return
        length /= BACKTRACK


def _moved(solution: Iterate, a: Array) -> Iterate:
    """A copy of `solution` with the coefficients `a`."""
    copy = replace(solution, a=solution.a.copy(), scores=solution.scores.copy())
    copy.move(slice(None), a)
    return copy
