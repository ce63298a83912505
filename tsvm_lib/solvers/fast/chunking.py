"""Chunking (Vapnik, 1982): only the support vectors matter, so go looking for them."""

import numpy as np

from tsvm_lib.solvers.fast import smo
from tsvm_lib.solvers.fast.effort import Effort
from tsvm_lib.solvers.fast.iterate import Iterate

CHUNK = 500


def improve(solution: Iterate, tol: float, effort: Effort, chunk: int = CHUNK) -> None:
    """Solve on the support vectors and the worst violators among the rest, until none is left."""
    p = solution.problem
    while effort.left:
        wish, residual, violation = smo.urgency(solution)
        if violation <= tol:
            return
        chosen = solution.a != 0
        for group in range(len(p.total)):
            # Take violators of both signs, or the sum would let none of them move.
            for side in (residual > 0, residual <= 0):
                rest = np.flatnonzero(side & (p.group == group) & ~chosen & (wish > -violation))
                chosen[rest[np.argsort(-wish[rest], kind="stable")[: max(chunk // 2, 1)]]] = True
        variables = np.flatnonzero(chosen)
        part = solution.restricted(variables)
        smo.improve(part, tol / 2, effort)
        solution.move(variables, part.a)
