"""The progressive TSVM of chapter 4: guess a few labels (pseudo-labels) a round, and train again.

After Bruzzone, Chi and Marconcini (2006) and Thomaidis and Karlaftis (2011). The selection rules
are reconstructed from secondary descriptions; see docs/methods.md.
"""

from collections.abc import Iterator

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.transduction.defaults import Defaults
from tsvm_lib.transduction.task import Round, Task

ROUNDING = 1e-9  # f = 1 may come out as 1 + 1e-12, so comparisons allow this much


# Unless the user says otherwise, C* = C / 2. Only a few unlabelled examples enter training.
@Defaults(cost_ratio=lambda codes, weights: 1 / 2, trains_on_few=True)
def progressive(task: Task) -> Iterator[Round]:
    """Yield a Round after each training. Rules 1 to 5 are those of chapter 4."""
    if task.C_star == 0:  # pseudo-labels that cost nothing cannot move the boundary
        return
    solution, labels, pool = task.supervised, task.y, task.pool
    # A round offers each side as many examples as the smaller class has support vectors.
    A = max(1, min(int(np.sum(solution.a > 0)), int(np.sum(solution.a < 0))))
    r = task.prior if task.balance else 1 / 2  # the share of new pseudo-labels that is positive

    for g in range(1, task.n_rounds + 1):
        f = solution.decision
        previous, labels = labels, labels.copy()

        # Rules 1 and 2: on each side, the waiting examples that are informative and probably right.
        waiting = pool[previous[pool] == 0]
        positives = waiting[confident(f[waiting], A)]
        negatives = waiting[confident(-f[waiting], A)]

        # Rule 3: the best of them get their predicted label.
        n_positive, n_negative = quotas(len(positives), len(negatives), r)
        labels[positives[:n_positive]] = 1
        labels[negatives[:n_negative]] = -1

        # Rule 4: earlier pseudo-labels that the machine now contradicts are taken back.
        labels[pool[previous[pool] * f[pool] < 0]] = 0
        if np.array_equal(labels, previous):
            return

        # Rule 5: train again, and trust the pseudo-labels a little more.
        cost = schedule(g, task.n_rounds, task.C_star)
        solution = task.fit(labels, cost, start=solution)
        yield task.record(g, cost, solution, labels, previous)


def confident(f: Array, A: int) -> Array:
    """The positions of at most A examples just inside the margin f = 1, nearest first.

    Inside the band 0 < f <= 1 an example can still move the boundary, and near the band's edge it
    is probably right. Of the nearest, those stay whose f is at least mean(f) * max(f).
    """
    band = np.flatnonzero((f > 0) & (f <= 1 + ROUNDING))
    if len(band) > A:  # keep the A largest, which saves sorting them all
        band = band[f[band] >= np.partition(f[band], -A)[-A]]
    nearest = band[np.argsort(-f[band], kind="stable")[:A]]
    if len(nearest) == 0:
        return nearest
    threshold = f[nearest].mean() * min(f[nearest].max(), 1)
    return nearest[f[nearest] >= threshold - ROUNDING]


def quotas(n_positive: int, n_negative: int, r: float) -> tuple[int, int]:
    """The most that the two sides can give with a share r positive; rounded, to at least 1 each."""
    N = min(n_positive / r, n_negative / (1 - r))
    if N == 0:
        return 0, 0
    return max(1, round(N * r)), max(1, round(N * (1 - r)))


def schedule(g: int, G: int, C_star: float) -> float:
    """The cost in round g of G: from C*_0 = C* / (5 G), it is C*_0 + (C* - C*_0) (g / G)^2.

    Early pseudo-labels come from a poor boundary, so they count for little.
    """
    first = C_star / (5 * G)
    return first + (C_star - first) * (g / G) ** 2
