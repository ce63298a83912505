"""Chunking (Vapnik, 1982): only the support vectors matter, so go looking for them."""

import numpy as np

from tsvm_lib.solvers.fast import kkt, smo
from tsvm_lib.solvers.fast.effort import Effort
from tsvm_lib.solvers.fast.iterate import Iterate

CHUNK = 500  # violators added a round: with few support vectors, a chunk is then one working set


def improve(solution: Iterate, tol: float, effort: Effort, chunk: int = CHUNK) -> None:
    """Solve on the support vectors and the worst violators among the rest, until none is left."""
    p = solution.problem
    per_side = max(chunk // 2, 1)
    while effort.left:
        violation, violations, residual = kkt.check(solution)
        if violation <= tol:
            return
        chosen = solution.a != 0
        is_near_violating = violations > -violation
        for group in range(len(p.total)):
            # Take violators of both signs, or the sum would let none of them move.
            for side in (residual > 0, residual <= 0):
                rest = np.flatnonzero(side & (p.group == group) & ~chosen & is_near_violating)
                worst_first = rest[np.argsort(-violations[rest], kind="stable")]
                chosen[worst_first[:per_side]] = True
        variables = np.flatnonzero(chosen)
        part = solution.restricted(variables)
        smo.improve(part, tol / 2, effort)
        solution.move(variables, part.a)
