"""Label switching (Joachims, 1999), many pairs at a time (Sindhwani and Keerthi, 2006).

Minimises 1/2 |w|^2 + C sum hinge(y f) + C* sum hinge(y* f) over f and the pool's labels y*, with
a fixed share of those labels positive.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.transduction.defaults import Defaults
from tsvm_lib.transduction.task import Round, Task

FIRST_COST = 1 / 300  # of the last: so low that the first labels hardly bend the boundary


@Defaults(balance=True, needs_balance="swaps labels in pairs")
def switching(task: Task) -> Iterator[Round]:
    if task.C_star == 0:
        return
    solution, pool = task.supervised, task.pool
    labels, previous = task.y.copy(), task.y
    labels[pool] = top_share(solution.decision[pool], task.weight[pool], task.prior)

    for number, cost in enumerate(schedule(task), start=1):
        rough, objectives = number < task.n_rounds, []
        while True:
            solution = task.fit(labels, cost, start=solution, rough=rough)
            objectives.append(solution.certify(recompute=False).primal)
            # A gain within the solver's error is no gain, and chasing it need never end.
            least_gain = 4 * task.solve.tol * (10 if rough else 1)
            switched = switches(task, solution.decision[pool], labels[pool], least_gain)
            has_improved = objectives[-1] < min(objectives[:-1], default=np.inf)
            if not len(switched) or not has_improved:
                break
            labels = labels.copy()
            labels[pool[switched]] *= -1
        yield replace(task.record(number, cost, solution, labels, previous), objectives=objectives)
        previous = labels


def top_share(f: Array, weight: Array, share: float) -> Array:
    """+1 for the rows of largest f that make up `share` of the weight, and -1 for the rest."""
    ranked, labels = np.argsort(-f, kind="stable"), np.empty(len(f))
    weight = weight[ranked]
    labels[ranked] = np.where(weight.cumsum() - weight / 2 < share * weight.sum(), 1, -1)
    return labels


def switches(task: Task, f: Array, labels: Array, least_gain: float) -> Array:
    """The rows to switch: each side's worst, rank by rank, for as long as a swap lowers the loss.

    That is while the positive row's f is below the negative row's.
    """
    margin, weight = labels * f, task.weight[task.pool]
    gain = np.maximum(1 - margin, 0) - np.maximum(1 + margin, 0)
    if weight.min() < weight.max():  # swapping unequal rows would shift the share: rank afresh
        rows = np.flatnonzero(top_share(f, weight, task.prior) != labels)
        return rows if weight[rows] @ gain[rows] > least_gain * weight.mean() else rows[:0]
    sides = [np.flatnonzero((labels == side) & (margin < 1)) for side in (1, -1)]
    count = min(map(len, sides))
    positives, negatives = (rows[np.argsort(-gain[rows])[:count]] for rows in sides)
    worthwhile = gain[positives] + gain[negatives] > least_gain
    return np.r_[positives[worthwhile], negatives[worthwhile]]


def schedule(task: Task) -> Array:
    """Costs that rise geometrically to C*, from where the pool weighs little beside the labels."""
    even = task.C * task.weight[task.y != 0].sum() / task.weight[task.pool].sum()
    return np.geomspace(task.C_star, min(even, task.C_star) * FIRST_COST, task.n_rounds)[::-1]
