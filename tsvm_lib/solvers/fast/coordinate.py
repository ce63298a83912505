"""Dual coordinate ascent for sparse features, after Hsieh, Chang, Lin, Keerthi and Sundararajan.

With w = F'a at hand, moving one coefficient costs only its row's nonzero entries. One coefficient
cannot move alone under sum(a) = total, so the sum is held by an augmented Lagrangian, whose
multiplier is the intercept. A step is
    a_i = clip(a_i + (z_i - F_i.w - b) / (K_ii + penalty), lo_i, hi_i).
"""

import numpy as np

from tsvm_lib._support import jit
from tsvm_lib._support.threads import spans
from tsvm_lib.solvers.fast import kkt
from tsvm_lib.solvers.fast.effort import Effort
from tsvm_lib.solvers.fast.iterate import Iterate
from tsvm_lib.solvers.fast.start import repair_sums

MAX_PASSES = 1000  # over all the coefficients; what is left then goes to another method
PENALTY = 0.1  # times the mean K_ii: a larger one holds the sum better, but shortens every step
MEAN_TURN_EVERY = 2000  # steps: the coefficient on the pool's mean answers to all the others
BATCH_STEPS = 2**17  # in one compiled call, so that Ctrl-C is heard
# The active set is chosen again when its slopes are this many times below the violation, or `tol`.
BELOW_VIOLATION, BELOW_TOL = 20, 4
INTERCEPT_EMPHASIS = 10  # a change in b moves every slope, so it must be this much smaller still


def improve(solution: Iterate, tol: float, effort: Effort) -> None:
    """Improve `solution`, whose Gram has features in CSR form."""
    p, gram = solution.problem, solution.problem.gram
    F = gram.features
    csr = (F.data, F.indices, F.indptr)
    curvature = gram.diagonal()[p.point]
    variables = (p.point, p.z, p.lo, p.hi, p.group, curvature)
    penalty = PENALTY * curvature.mean() + 1e-300  # never 0, since a step divides by it
    on_mean = np.flatnonzero(p.point == gram.mean_row)
    rng = np.random.default_rng(0)
    w, b = p.by_point(solution.a) @ F, solution.intercepts
    passes = 0.0
    while passes < MAX_PASSES and effort.left:
        violation, violations, _ = kkt.check(solution)
        if violation <= tol:
            return
        active = np.flatnonzero(violations > -violation)
        active = np.r_[active, np.repeat(on_mean, len(active) // MEAN_TURN_EVERY)]
        aim = max(tol / BELOW_TOL, violation / BELOW_VIOLATION)
        a, steepest = solution.a.copy(), np.inf
        while steepest > aim and passes < MAX_PASSES and effort.left:
            rng.shuffle(active)
            steepest = max(
                jit.coordinate_pass(csr, variables, active[span], a, w, b, penalty)
                for span in spans(len(active), BATCH_STEPS)
            )
            b_change = penalty * (p.by_group(a) - p.total)
            b += b_change
            steepest = max(steepest, INTERCEPT_EMPHASIS * np.abs(b_change).max())
            passes += len(active) / p.size
            effort.spend(1, steepest)
        passes += 1  # for the new scores
        repaired = repair_sums(p, a, solution.gradient)
        moved = np.flatnonzero(repaired != a)
        w += gram.combine(p.point[moved], (repaired - a)[moved])
        solution.a, solution.scores = repaired, gram.project(w)
