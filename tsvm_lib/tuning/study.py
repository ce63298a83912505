"""Choosing the kernel and C for one training set."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib._support.sampling import labeled_sample, projection, sample
from tsvm_lib.kernels import Kernel, Points
from tsvm_lib.learned.candidates import all_candidates
from tsvm_lib.tuning.label_shift import absent_classes, typical_ratio
from tsvm_lib.tuning.leave_one_out import Evidence, Trial

MOST_JUDGED_ROWS = 500
MOST_POOL_ROWS = 4000
# Labelling a row costs a kernel value for each row of the sample, so a vast pool's is smaller.
LEAST_POOL_ROWS = 1500
MOST_PAIRS = 1_500_000_000
PLAIN_POOL_ROWS = 750  # where no kernel is learned, and only C and the gain need a sample


@dataclass
class Sample:
    """The rows of X that a study is made on, and the same as points for the chosen kernel.

    keys : (n_rows,), for drawing more samples that do not depend on the order of the rows.
    """

    rows: Array
    points: Points
    keys: Array


@dataclass
class Selection:
    """The C that suits one kernel, and the leave-one-out results behind it."""

    C: float
    evidence: Evidence


@dataclass
class Study:
    """kernel, chosen : the kernel to use, and its C. `plain` is that of the baseline's kernel.
    kernel_weights : each candidate's share. If it is empty, `chosen` is `plain` itself.
    label_shift : (n_classes,), each class's share of the pool over its share of the labels, or 1.
    """

    kernel: Kernel
    kernel_weights: dict[str, float]
    chosen: Selection
    plain: Selection
    sample: Sample
    label_shift: Array


def sample_rows(keys: Array, codes: Array, weights: Array, learn: bool) -> Array:
    """The labelled and unlabelled rows that a study looks at, in ascending order."""
    pool = np.flatnonzero((codes < 0) & (weights > 0))
    affordable = min(MOST_POOL_ROWS, max(LEAST_POOL_ROWS, MOST_PAIRS // len(codes)))
    pool = sample(pool, keys, affordable if learn else PLAIN_POOL_ROWS)
    return np.union1d(labeled_sample(codes, keys, MOST_JUDGED_ROWS), pool)


def make_study(plain: Kernel, learn: bool, X: Any, codes: Array, weights: Array) -> Study:
    """Choose C for the kernel `plain` and, if `learn`, a blend of kernels in its place."""
    keys = projection(X)
    rows = sample_rows(keys, codes, weights, learn)
    judged = rows[codes[rows] >= 0]
    where = np.searchsorted(rows, judged)

    points = plain.prepare_rows(X, rows)
    K = plain.matrix(points, points[where])
    share = weights[judged] / weights[judged].sum()
    mean = share @ K[where]
    variance = abs(share @ K[where].diagonal() - mean @ share)
    if not np.isfinite(variance):
        raise ValueError("The kernel's values overflow. Scale the features, or lower gamma.")
    variance = variance if variance > 1e-12 * np.abs(mean).max() else 1.0
    columns = [(K - mean - (K @ share)[:, None] + mean @ share) / variance]
    absent = np.zeros(codes.max() + 1, dtype=bool)
    if learn:
        absent = absent_classes(plain, points, codes[rows], keys[rows])
        candidates, seen = all_candidates(X[rows], where)
        columns += candidates.blocks(seen, seen[where])

    trial = Trial(columns, codes[rows], weights[rows], absent)
    alone = trial.weigh(slice(0, 1), np.ones(1))
    for_plain = Selection(alone.C / variance, alone)
    shift = trial.label_shift
    if not learn:
        return Study(plain, {}, for_plain, for_plain, Sample(rows, points, keys), shift)

    def weigh(allowed: list[bool] | bool) -> Evidence:
        return trial.weigh(slice(1, None), np.where(allowed, candidates.odds, 1e-300))

    evidence = weigh(True)
    if typical_ratio(shift) < 1:
        # Ranks, clusters and graphs follow the pool's density, and say little where it has none.
        kept = 0 if absent.mean() >= 1 / 2 else 1 - trial.missing_share
        evidence = evidence.mixed(weigh(candidates.density_free), kept)
    if (seen_share := len(judged) / np.count_nonzero(codes >= 0)) < 1:
        # A kernel of few dimensions may win on a sample of the labels, and have no use for the
        # rest. Their share goes to the kernels that can go on learning.
        evidence = evidence.mixed(weigh(candidates.universal), seen_share)
    kernel, points, names = candidates.blend(evidence.weights, seen)
    chosen = Selection(evidence.C, evidence)
    return Study(kernel, names, chosen, for_plain, Sample(rows, points, keys), shift)
