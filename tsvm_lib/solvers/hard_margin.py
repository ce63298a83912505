"""The hard margin, and any C so large for the kernel that it acts like one.

Such a problem equals the one with a smaller cap on the coefficients, if none reaches that cap.
So the cap rises until none does, or until the margin is proved too narrow to compute.
"""

from collections.abc import Callable

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.problem import Problem, Solution
from tsvm_lib.solvers.fast.iterate import Iterate, on_gram

Solve = Callable[[Problem, Solution | None], Solution]

# Margins as a share of the data's radius. Below them, rounding decides the answer.
MIN_MARGIN = 3e-5
MIN_MARGIN_WITH_FEATURES = 3e-8  # w = F'a keeps twice the digits that K a does
TRIAL_ROWS = 500  # few enough to be one working set
BASE_CAP = 10  # times |z| / k(x, x), the coefficient with which one row fits its own target
CAP_GROWTH = 30  # each cap costs a solve, so take long strides
MAX_CAP = 1e305  # near the end of float64


def is_hard(problem: Problem) -> bool:
    """Whether C is infinite. A single unbounded coefficient is held by the sum."""
    return bool(np.count_nonzero(problem.hi - problem.lo == np.inf) > 1)


def refusal(problem: Problem) -> ValueError:
    """The error for a problem whose margin cannot be computed."""
    if is_hard(problem):
        return ValueError(
            "A hard margin (C=inf) needs separable classes, and this kernel does not separate "
            "them, or only by a margin too narrow to compute. Use a finite C, another kernel, "
            "or scaled features."
        )
    return ValueError(
        f"C is too large for kernel values near {problem.gram.typical:.1g}: rounding would "
        "decide the answer. Scale the features, or lower C."
    )


def too_narrow(solution: Solution, with_features: bool) -> bool:
    """Any feasible a proves that the margin is at most |w| / z.a."""
    p = solution.problem
    min_margin = MIN_MARGIN_WITH_FEATURES if with_features else MIN_MARGIN
    alpha_sum = p.z @ solution.a / np.abs(p.z).max()
    if alpha_sum <= 0:
        return False
    # |w| / alpha_sum <= min_margin * radius, squared, and arranged so that nothing overflows.
    return solution.squared_norm / alpha_sum <= min_margin**2 * (p.gram.typical * alpha_sum)


def solve(problem: Problem, solve_capped: Solve, solver_name: str) -> Solution:
    """Solve `problem` through `solve_capped`, which takes finite bounds, or raise ValueError."""
    p = on_gram(problem)
    if solver_name.startswith("cvxpy") and is_hard(p):
        return _solve_uncapped(p, solve_capped, with_features=solver_name == "cvxpy-primal")
    if p.total.any():
        raise refusal(p)
    movable = np.flatnonzero(p.lo < p.hi)
    if len(movable) > 2 * TRIAL_ROWS and p.gram.features is None:
        _try_subsets(p, movable, solve_capped)
    return _raise_cap(p, solve_capped)


def _try_subsets(p: Problem, movable: Array, solve_capped: Solve) -> None:
    """If some rows cannot be separated then all cannot, and that refusal comes far sooner.

    Try a thin sample, and then the whole neighbourhood of its hardest row.
    """
    zero = Iterate.zero(p)
    sample = np.random.default_rng(0).choice(movable, TRIAL_ROWS, replace=False)
    trial = _raise_cap(zero.restricted(sample).problem, solve_capped)
    hardest = p.point[sample[np.abs(trial.a).argmax()]]
    # |x - h|^2 in feature space is k(x, x) - 2 k(x, h), and a constant.
    distance = p.gram.diagonal() - 2 * p.gram.dot(np.array([hardest]), np.ones(1))
    nearest_first = movable[np.argsort(distance[p.point[movable]], kind="stable")]
    _raise_cap(zero.restricted(nearest_first[:TRIAL_ROWS]).problem, solve_capped)


def _solve_uncapped(p: Problem, solve_in_cvxpy: Solve, with_features: bool) -> Solution:
    from tsvm_lib.solvers.formulations import NoOptimum  # importing cvxpy takes a second

    try:
        solution = solve_in_cvxpy(p, None)
    except NoOptimum as error:
        raise refusal(p) from error
    # cvxpy may call a vast answer to an unbounded problem optimal.
    if solution.dual <= 0 or too_narrow(solution, with_features):
        raise refusal(p)
    return solution


def _raise_cap(p: Problem, solve_capped: Solve) -> Solution:
    """Solve with ever larger bounds, until no coefficient reaches them."""
    cap = BASE_CAP * float(np.abs(p.z).max()) / (p.gram.typical or 1.0)
    soft = None
    while True:
        cap *= CAP_GROWTH
        if cap > MAX_CAP:
            raise refusal(p)
        lo, hi = p.lo.clip(min=-cap), p.hi.clip(max=cap)
        soft = solve_capped(Problem(p.gram, p.z, lo, hi, p.total, p.point, p.group), soft)
        if too_narrow(soft, p.gram.features is not None):
            raise refusal(p)
        reaches_cap = cap > 0 and np.abs(soft.a).max() >= cap
        if not reaches_cap:
            soft.problem = p
            return soft
