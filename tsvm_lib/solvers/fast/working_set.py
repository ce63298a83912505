"""Which coefficients SMO moves next, and which it sets aside (shrinking)."""

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.problem import Solution

SIZE = 768  # its block of K fits in the processor's cache
MAX_SIZE = 1536  # it must stay within jit.MAX_WORKING_SET
SIZE_PER_FREE = 2.5  # free coefficients settle only together, so the set grows with their number


def select(solution: Solution, gradient: Array, previous: Array) -> tuple[Array, Array]:
    """The working set, and its new half: the steepest coefficients each way, in each group.

    The other half is the `previous` new half, which prevents zigzagging.
    """
    p, a = solution.problem, solution.a
    n_free = np.count_nonzero((a > p.lo) & (a < p.hi))
    size = min(max(SIZE, int(SIZE_PER_FREE * n_free)), MAX_SIZE)
    count = size // (4 * len(p.total))  # two halves, each with two directions
    picks = []
    for group in range(len(p.total)):
        for slope, may_move in ((-gradient, a < p.hi), (gradient, a > p.lo)):
            candidates = np.flatnonzero(may_move & (p.group == group))
            if len(candidates) > count:
                steepest = np.argpartition(slope[candidates], count)[:count]
                candidates = candidates[steepest]
            picks.append(candidates)
    new = np.concatenate(picks)
    is_chosen = np.zeros(p.size, bool)
    is_chosen[new] = True
    is_chosen[previous] = True
    return np.flatnonzero(is_chosen), new


def active(solution: Solution, gradient: Array, least: Array, greatest: Array) -> Array:
    """The coefficients that shrinking keeps: the free ones, and any in a violating pair.

    least, greatest : (n_groups,), the range of b.
    """
    p, a = solution.problem, solution.a
    may_rise, may_fall = a < p.hi, a > p.lo
    should_rise = may_rise & (gradient >= greatest[p.group])
    should_fall = may_fall & (gradient <= least[p.group])
    is_free = may_rise & may_fall
    return np.flatnonzero(should_rise | should_fall | is_free)
