"""Keeping the tolerance in float64, though the kernel values were computed in float32."""

import numpy as np

from tsvm_lib.solvers.fast import kkt
from tsvm_lib.solvers.fast.iterate import Iterate

# Shares of `tol`. A violation compares two scores, so the first and twice the second make 1.
FLOAT32_TOL = 0.8  # what the running scores must reach
HARMLESS_ERROR = 0.1  # how wrong each of them may be


def recompute_doubtful_scores(solution: Iterate, tol: float) -> bool:
    """Make exact each score whose rounding error could hide a violation. Returns whether any could.

    Errors add up like a random walk: a score's is about rounding * sqrt(squared_moves).
    """
    p = solution.problem
    error_by_row = p.gram.rounding * np.sqrt(solution.squared_moves)
    error = error_by_row[p.point]
    is_doubtful = error > HARMLESS_ERROR * tol
    if is_doubtful.any():
        _, violations, _ = kkt.check(solution)
        is_doubtful &= violations > -(error + tol)
    if not is_doubtful.any():
        return False
    rows = np.unique(p.point[is_doubtful])
    solution.scores[rows] = solution.exact_scores(rows)
    squared_moves = np.full(len(error_by_row), solution.squared_moves)  # it may be one number
    squared_moves[rows] = 0
    solution.squared_moves = squared_moves
    return True
