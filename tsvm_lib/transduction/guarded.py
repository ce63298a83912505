"""The loop behind method="auto": CCCP that takes the labels' class shares as an estimate.

Forcing the pool to match those shares is the classic way for a TSVM to fail. Leaving it free is
the other, since the cheapest wide margin puts the whole pool on one side. So the pool's mean f is
drawn gently towards the mean label, and kept within an interval round the supervised SVM's.

With a learned kernel, the search has already let the classes compete for each unlabelled example.
The loop starts from that answer, the task's `guess`, and leans towards it.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.transduction.cccp import BalanceConstraint, cccp
from tsvm_lib.transduction.defaults import Defaults, equal_weight
from tsvm_lib.transduction.switching import switching
from tsvm_lib.transduction.task import Round, Task

# The whole pool's weight, over that of one class's labels and as many others. It does not grow
# with the pool, or many pseudo-labels would outvote a few true ones.
POOL_WEIGHT = 2.0
# The pull towards the mean label, as a share of the force of the whole pool: enough to break a tie
# between two gaps, and too little to cut through a cluster.
PRIOR_STRENGTH = 0.2
# Half the interval for the pool's mean f, in standard errors of a mean over the labelled examples.
INTERVAL_WIDTH = 1.0
MAX_ROUNDS = 2  # later rounds change few labels
# The model goes only this far from the supervised SVM towards the loop's answer. Where there is no
# gap to find, that limits the harm; where there is one, it keeps most of the gain.
STEP = 0.6


def light_weight(codes: Array, weights: Array) -> float:
    n_classes = codes.max() + 1
    return equal_weight(codes, weights) * POOL_WEIGHT * 2 / n_classes


@Defaults(cost_ratio=light_weight, is_cautious=True)
def guarded(task: Task) -> Iterator[Round]:
    if task.C_star == 0:
        return
    if task.balance:  # the user knows the shares
        yield from switching(task)
        return
    svm = task.supervised
    for record in islice(cccp(task, balance_constraints(task), task.guess), MAX_ROUNDS):
        coef = STEP * record.coef + (1 - STEP) * svm.a
        intercept = STEP * record.intercept + (1 - STEP) * svm.b
        yield replace(record, coef=coef, intercept=intercept)


def balance_constraints(task: Task) -> list[BalanceConstraint]:
    """A weak pull to the mean label, and a firm stop at each end of the interval."""
    f, weight = task.supervised.decision[task.pool], task.weight[task.pool]
    mean = np.average(f, weights=weight)
    n_labels = max(task.weight[task.y != 0].sum(), 2)
    standard_error = np.sqrt(np.average((f - mean) ** 2, weights=weight) / n_labels)
    force = task.C_star * weight.sum()
    return [
        BalanceConstraint(2 * task.prior - 1, -PRIOR_STRENGTH * force, PRIOR_STRENGTH * force),
        BalanceConstraint(mean - INTERVAL_WIDTH * standard_error, lo=0, hi=2 * force),
        BalanceConstraint(mean + INTERVAL_WIDTH * standard_error, lo=-2 * force, hi=0),
    ]
