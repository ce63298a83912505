"""The progressive TSVM: label a few pool rows each round, and trust them a little more each time.

After Bruzzone, Chi and Marconcini (2006) and Thomaidis and Karlaftis (2011). The selection rules
are reconstructed from secondary descriptions; see docs/methods.md.
"""

from collections.abc import Iterator

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.transduction.task import Round, Task


def progressive(task: Task) -> Iterator[Round]:
    solution, labels, pool = task.supervised, task.y, task.pool
    batch = max(1, min(int(np.sum(side * solution.a > 0)) for side in (1, -1)))
    for number in range(1, task.n_rounds + 1):
        f, previous = solution.decision, labels
        waiting = pool[labels[pool] == 0]
        positives, negatives = (waiting[confident(side * f[waiting], batch)] for side in (1, -1))
        n_positive, n_negative = quotas(
            len(positives), len(negatives), task.prior if task.balance else 0.5
        )
        labels = labels.copy()
        labels[pool[labels[pool] * f[pool] < 0]] = 0  # the machine now disagrees: back to the pool
        labels[positives[:n_positive]] = 1
        labels[negatives[:n_negative]] = -1
        if np.array_equal(labels, previous):
            return
        cost = schedule(number, task.n_rounds, task.C_star)
        solution = task.fit(labels, cost, start=solution)
        yield task.record(number, cost, solution, labels, previous)


def confident(f: Array, batch: int) -> Array:
    """Positions of the rows inside the margin band 0 < f <= 1 and near its edge, nearest first.

    Inside the band a row can still move the boundary, and near the edge it is probably right.
    """
    band = np.flatnonzero((f > 0) & (f <= 1 + 1e-9))  # a copy of a support vector is on the edge
    if len(band) > batch:
        band = band[f[band] >= np.partition(f[band], -batch)[-batch]]
    nearest = band[np.argsort(-f[band], kind="stable")[:batch]]
    if not len(nearest):
        return nearest
    return nearest[f[nearest] >= f[nearest].mean() * f[nearest].max() - 1e-8]


def quotas(n_positive: int, n_negative: int, share: float) -> tuple[int, int]:
    """The most rows that the two sides can give with `share` of them positive."""
    total = min(n_positive / share, n_negative / (1 - share))
    if total == 0:
        return 0, 0
    return max(1, round(total * share)), max(1, round(total * (1 - share)))


def schedule(number: int, n_rounds: int, C_star: float) -> float:
    """The pool's cost in round `number`: it starts near zero and grows quadratically to C*."""
    first = C_star / (5 * n_rounds)
    return first + (C_star - first) * (number / n_rounds) ** 2
