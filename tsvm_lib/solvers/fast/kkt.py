"""How far the coefficients are from the optimum, by the KKT conditions.

A coefficient's residual is its gradient less b. At the optimum, none that may rise has a positive
residual, and none that may fall has a negative one.
"""

import numpy as np

from tsvm_lib._support import Array, jit
from tsvm_lib.problem import Problem, Solution, middle


def intercept_range(p: Problem, a: Array, gradient: Array) -> tuple[float, Array, Array]:
    """The KKT violation, and the least and the greatest b (n_groups,), as in `Solution`."""
    ends = np.empty((2, len(p.total)))
    violation = jit.intercept_range(gradient, a, p.lo, p.hi, p.group, ends)
    return violation, ends[0], ends[1]


def violations(p: Problem, a: Array, residual: Array) -> Array:
    """Each coefficient's KKT violation (size,). Negative where its condition holds with room."""
    if_rising = np.where(a < p.hi, residual, -np.inf)
    if_falling = np.where(a > p.lo, -residual, -np.inf)
    return np.maximum(if_rising, if_falling)


def check(solution: Solution) -> tuple[float, Array, Array]:
    """The KKT violation; then each coefficient's own, and its residual, with b in mid-range."""
    p, a, gradient = solution.problem, solution.a, solution.gradient
    violation, least, greatest = intercept_range(p, a, gradient)
    residual = gradient - middle(least, greatest)[p.group]
    return violation, violations(p, a, residual), residual
