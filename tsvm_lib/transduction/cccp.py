"""The concave-convex procedure (Collobert, Sinz, Weston and Bottou, 2006), of chapter 7.

Each unlabelled example enters twice, once with each label, under the ramp loss: a hinge that stops
growing below the margin `RAMP`. The ramp is a convex hinge plus a concave part. Each round replaces
the concave part by its tangent, which only shifts the bounds of the dual, and solves again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.gram import as_gram
from tsvm_lib.problem import Problem, Solution
from tsvm_lib.transduction.defaults import Defaults
from tsvm_lib.transduction.task import Round, Task

RAMP = -0.3  # the paper's s


class BalanceConstraint(NamedTuple):
    """The pool's mean f should be `mean`. With a bounded multiplier, the constraint is soft."""

    mean: float
    lo: float = -np.inf
    hi: float = np.inf


@Defaults(balance=True)
def cccp(
    task: Task, constraints: Sequence[BalanceConstraint] | None = None, guess: Array | None = None
) -> Iterator[Round]:
    """To balance, the pool's mean f is held at the mean label, or as `constraints` say.

    guess : (n,), each example's expected label, from -1 to 1, if chapter 8's default has one. The
        rounds start from it, and the copy that agrees with it takes more of the cost.
    """
    if constraints is None:
        constraints = [BalanceConstraint(2 * task.prior - 1)] if task.balance else []
    if task.C_star == 0 and not constraints:
        return
    # One coefficient for each labelled example, and two for each unlabelled one.
    n, pool, labeled = len(task.gram), task.pool, np.flatnonzero(task.y)
    point = np.r_[labeled, pool, pool]
    y = np.r_[task.y[labeled], np.ones(len(pool)), -np.ones(len(pool))]
    is_copy = task.y[point] == 0
    cost = task.weight[point] * np.where(is_copy, task.C_star, task.C)
    if guess is not None:
        cost *= 1 + is_copy * y * guess[point]
    lo, hi = np.where(y < 0, -cost, 0.0), np.where(y > 0, cost, 0.0)

    # And one for each constraint. The mean of f is f at the pool's mean in feature space, which
    # joins K as its last row.
    share = np.bincount(pool, task.weight[pool], n) / task.weight[pool].sum()
    gram = as_gram(task.gram).with_mean(share) if constraints else task.gram
    means, constraint_lo, constraint_hi = np.reshape(constraints, (-1, 3)).T
    z, rows = np.r_[y, means], np.r_[point, np.full(len(constraints), n)]

    f = task.supervised.decision if guess is None else guess
    labels, beta = task.y, None
    solution: Solution | None = None
    for number in range(1, task.n_rounds + 1):
        tangent = np.where(is_copy & (y * f[point] < RAMP), cost, 0.0)
        if beta is not None and np.array_equal(tangent, beta):
            return
        beta = tangent
        shifted_lo = np.r_[lo - y * beta, constraint_lo]  # -beta <= y a <= cost - beta
        shifted_hi = np.r_[hi - y * beta, constraint_hi]
        solution = task.solve(Problem(gram, z, shifted_lo, shifted_hi, point=rows), solution)

        f = solution.decision
        previous, labels = labels, labels.copy()
        labels[pool] = np.where(f[pool] > 0, 1, -1)
        objective = solution.squared_norm / 2 + cost @ ramp_loss(y * f[point], is_copy)
        multipliers, pool_mean = solution.a[len(y) :], f[n:].sum()
        objective += multipliers @ (means - pool_mean)  # a soft constraint charges for its breach

        record = task.record(number, task.C_star, solution, labels, previous)
        coef = record.coef[:n] + record.coef[n:].sum() * share  # spread the mean over the pool
        n_support = int(np.count_nonzero(coef))
        yield replace(
            record, objective=objective, objectives=[objective], coef=coef, n_support=n_support
        )


def ramp_loss(margin: Array, is_copy: Array) -> Array:
    """The hinge for labelled examples, and the ramp for the copies of unlabelled ones.

    An example's two copies always cost 1 - RAMP between them; that constant is left out.
    """
    capped = np.where(is_copy, np.maximum(margin, RAMP), margin)
    return np.maximum(1 - capped, 0) - is_copy * (1 - RAMP) / 2
