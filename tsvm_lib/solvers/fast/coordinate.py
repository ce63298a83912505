"""Dual coordinate ascent for sparse features, after Hsieh, Chang, Lin, Keerthi and Sundararajan.

With w = F'a at hand, moving one coefficient costs only its row's nonzero entries. One coefficient
cannot move alone under sum(a) = total, so the sum is held by an augmented Lagrangian, whose
multiplier is the intercept.
"""

import numpy as np

from tsvm_lib._support import jit
from tsvm_lib._support.threads import spans
from tsvm_lib.gram import FeatureGram
from tsvm_lib.solvers.fast.effort import Effort
from tsvm_lib.solvers.fast.iterate import Iterate
from tsvm_lib.solvers.fast.smo import urgency
from tsvm_lib.solvers.fast.start import repair_sums

MAX_PASSES = 1000


def improve(solution: Iterate, tol: float, effort: Effort) -> None:
    p, gram = solution.problem, solution.problem.gram
    assert isinstance(gram, FeatureGram)
    F, curvature = gram.features, gram.diagonal()[p.point]
    variables = (p.point, p.z, p.lo, p.hi, p.group, curvature)
    penalty = 0.1 * curvature.mean() + 1e-300
    rng = np.random.default_rng(0)
    w, b = p.by_point(solution.a) @ F, solution.intercepts
    # A coefficient on the pool's mean answers to all the others, so it gets many turns a pass.
    heavy = np.flatnonzero(p.point == gram.mean_row)
    passes = 0.0
    while passes < MAX_PASSES and effort.left:
        wish, _, violation = urgency(solution)
        if violation <= tol:
            return
        active = np.flatnonzero(wish > -violation)
        active = np.r_[active, np.repeat(heavy, len(active) // 2000)]
        a, steepest = solution.a.copy(), np.inf
        while steepest > max(tol / 4, violation / 20) and passes < MAX_PASSES and effort.left:
            rng.shuffle(active)
            steepest = max(
                jit.coordinate_pass(
                    (F.data, F.indices, F.indptr), variables, active[span], a, w, b, penalty
                )
                for span in spans(len(active), 2**17)
            )
            push = penalty * (p.by_group(a) - p.total)
            b += push
            steepest = max(steepest, 10 * np.abs(push).max())
            passes += len(active) / p.size
            effort.spend(1, steepest)
        passes += 1
        repaired = repair_sums(p, a, solution.gradient)
        moved = np.flatnonzero(repaired != a)
        w += gram.combine(p.point[moved], (repaired - a)[moved])
        solution.a, solution.scores = repaired, gram.project(w)
