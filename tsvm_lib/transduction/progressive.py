"""The progressive TSVM of chapter 4: pseudo-label a few examples a round, and train again.

After Bruzzone, Chi and Marconcini (2006) and Thomaidis and Karlaftis (2011). The selection rules
are reconstructed from secondary descriptions; see docs/methods.md.
"""

from collections.abc import Iterator

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.transduction.defaults import Defaults
from tsvm_lib.transduction.task import Round, Task

ROUNDING = 1e-9  # lets a copy of a support vector count as on the margin


@Defaults(cost_ratio=lambda codes, weights: 1 / 2, trains_on_few=True)  # C* = C / 2
def progressive(task: Task) -> Iterator[Round]:
    if task.C_star == 0:  # pseudo-labels that cost nothing cannot move the boundary
        return
    solution, labels, pool = task.supervised, task.y, task.pool
    # A round offers each side as many examples as the smaller class has support vectors.
    batch = max(1, min(int(np.sum(solution.a > 0)), int(np.sum(solution.a < 0))))
    positive_share = task.prior if task.balance else 1 / 2

    for number in range(1, task.n_rounds + 1):
        f = solution.decision
        waiting = pool[labels[pool] == 0]
        positives = waiting[confident(f[waiting], batch)]
        negatives = waiting[confident(-f[waiting], batch)]
        n_positive, n_negative = quotas(len(positives), len(negatives), positive_share)

        previous, labels = labels, labels.copy()
        disputed = pool[labels[pool] * f[pool] < 0]
        labels[disputed] = 0  # the machine now disagrees, so they wait again
        labels[positives[:n_positive]] = 1
        labels[negatives[:n_negative]] = -1
        if np.array_equal(labels, previous):
            return

        cost = schedule(number, task.n_rounds, task.C_star)
        solution = task.fit(labels, cost, start=solution)
        yield task.record(number, cost, solution, labels, previous)


def confident(f: Array, batch: int) -> Array:
    """The positions of at most `batch` examples just inside the margin f = 1, nearest first.

    Inside the band 0 < f <= 1 an example can still move the boundary, and near the band's edge it
    is probably right. Of the nearest, those stay whose f is at least mean(f) * max(f).
    """
    band = np.flatnonzero((f > 0) & (f <= 1 + ROUNDING))
    nearest = band[np.argsort(-f[band], kind="stable")[:batch]]
    if len(nearest) == 0:
        return nearest
    threshold = f[nearest].mean() * f[nearest].max()
    return nearest[f[nearest] >= threshold - 10 * ROUNDING]


def quotas(n_positive: int, n_negative: int, share: float) -> tuple[int, int]:
    """The most examples that the two sides can give, with `share` of them positive."""
    total = min(n_positive / share, n_negative / (1 - share))
    if total == 0:
        return 0, 0
    return max(1, round(total * share)), max(1, round(total * (1 - share)))


def schedule(number: int, n_rounds: int, C_star: float) -> float:
    """The cost in round g of G: from C*_0 = C* / (5 G), it is C*_0 + (C* - C*_0) (g / G)^2.

    Early pseudo-labels come from a poor boundary, so they count for little.
    """
    first = C_star / (5 * n_rounds)
    return first + (C_star - first) * (number / n_rounds) ** 2
