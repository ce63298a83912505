"""Choosing the kernel and C for one training set."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib._support.sampling import labeled_sample, projection, sample
from tsvm_lib.kernels import Kernel, Points
from tsvm_lib.learned.candidates import LearnedKernel, all_candidates
from tsvm_lib.tuning.evidence import Evidence
from tsvm_lib.tuning.label_shift import absent_classes, typical_ratio
from tsvm_lib.tuning.leave_one_out import LeaveOneOutSearch

MAX_LABELED_ROWS = 500  # each kernel costs an eigendecomposition, which is cubic in them
MAX_POOL_ROWS = 4000  # the clusters and graphs cost time and memory that are quadratic in them
# Labelling a row costs a kernel value for each row of the sample, so a vast pool's is smaller.
MAX_KERNEL_VALUES = 1_500_000_000
MIN_POOL_ROWS = 1500  # but it must still show the pool's shape
PLAIN_POOL_ROWS = 750  # where no kernel is learned, and only C and the gain need a sample
MIN_RELATIVE_VARIANCE = 1e-12  # less is rounding: the labelled rows are all the same
NEGLIGIBLE_ODDS = 1e-300  # rules a candidate out, and unlike 0 has a logarithm

# Where the kernels stand in the search.
PLAIN_KERNEL = slice(0, 1)
CANDIDATE_KERNELS = slice(1, None)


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
    """The outcome of model selection.

    kernel : the one to use.
    kernel_weights : each candidate's share of it. If this is empty, `chosen` is `plain` itself.
    chosen, plain : the C for that kernel, and for the baseline's.
    label_shift : (n_classes,), each class's share of the pool over its share of the labels, or 1.
    """

    kernel: Kernel
    kernel_weights: dict[str, float]
    chosen: Selection
    plain: Selection
    sample: Sample
    label_shift: Array


def sample_rows(keys: Array, codes: Array, sample_weight: Array, learn: bool) -> Array:
    """The labelled and unlabelled rows that a study looks at, in ascending order."""
    n_pool_rows = PLAIN_POOL_ROWS
    if learn:
        affordable = MAX_KERNEL_VALUES // len(codes)
        n_pool_rows = min(MAX_POOL_ROWS, max(MIN_POOL_ROWS, affordable))
    pool = np.flatnonzero((codes < 0) & (sample_weight > 0))
    labeled = labeled_sample(codes, keys, MAX_LABELED_ROWS)
    return np.union1d(labeled, sample(pool, keys, n_pool_rows))


def make_study(plain: Kernel, learn: bool, X: Any, codes: Array, sample_weight: Array) -> Study:
    """Choose C for the kernel `plain` and, if `learn`, a blend of kernels in its place.

    codes, sample_weight : (n_rows,), with code -1 for the pool.
    """
    keys = projection(X)
    rows = sample_rows(keys, codes, sample_weight, learn)
    subset = Sample(rows, plain.prepare_rows(X, rows), keys)
    if not learn:
        return _choose_C(plain, subset, codes[rows], sample_weight[rows])
    n_labels = int(np.count_nonzero(codes >= 0))
    return _learn_kernel(plain, subset, X[rows], codes[rows], sample_weight[rows], n_labels)


def _choose_C(plain: Kernel, subset: Sample, codes: Array, sample_weight: Array) -> Study:
    """The study of one kernel. codes and sample_weight are those of the subset."""
    K, variance = _standardised_matrix(plain, subset.points, codes, sample_weight)
    none_absent = np.zeros(codes.max() + 1, dtype=bool)
    search = LeaveOneOutSearch([K], codes, sample_weight, none_absent)
    selection = _plain_selection(search, variance)
    return Study(
        kernel=plain,
        kernel_weights={},
        chosen=selection,
        plain=selection,
        sample=subset,
        label_shift=search.label_shift,
    )


def _learn_kernel(
    plain: Kernel, subset: Sample, X: Any, codes: Array, sample_weight: Array, n_labels: int
) -> Study:
    """The study of all candidates. The arrays are the subset's; n_labels counts every label."""
    labeled = np.flatnonzero(codes >= 0)
    K, variance = _standardised_matrix(plain, subset.points, codes, sample_weight)
    absent = absent_classes(plain, subset.points, codes, subset.keys[subset.rows])

    candidates, points = all_candidates(X, labeled)
    matrices = [K, *candidates.blocks(points, points[labeled])]
    search = LeaveOneOutSearch(matrices, codes, sample_weight, absent)

    evidence = _average_candidates(search, candidates, absent, len(labeled) / n_labels)
    kernel, points, kernel_weights = candidates.blend(evidence.kernel_weights, points)
    return Study(
        kernel=kernel,
        kernel_weights=kernel_weights,
        chosen=Selection(evidence.C, evidence),
        plain=_plain_selection(search, variance),
        sample=Sample(subset.rows, points, subset.keys),
        label_shift=search.label_shift,
    )


def _standardised_matrix(
    kernel: Kernel, points: Points, codes: Array, sample_weight: Array
) -> tuple[Array, float]:
    """K(rows, labelled rows), centred and scaled in feature space, and the variance it had.

    With m the labelled rows' mean in feature space, the variance is their mean |phi(x) - m|^2, and
    an entry is <phi(x) - m, phi(x') - m> / variance.
    """
    labeled = np.flatnonzero(codes >= 0)
    row_shares = sample_weight[labeled] / sample_weight[labeled].sum()
    K = kernel.matrix(points, points[labeled])
    column_means = row_shares @ K[labeled]  # <m, phi(x')>
    grand_mean = column_means @ row_shares  # <m, m>

    variance = abs(row_shares @ K[labeled].diagonal() - grand_mean)
    if not np.isfinite(variance):
        raise ValueError("The kernel's values overflow. Scale the features, or lower gamma.")
    if variance <= MIN_RELATIVE_VARIANCE * np.abs(column_means).max():
        variance = 1.0

    row_means = K @ row_shares  # <phi(x), m>
    centred = K - column_means - row_means[:, None] + grand_mean
    return centred / variance, variance


def _plain_selection(search: LeaveOneOutSearch, variance: float) -> Selection:
    evidence = search.average(PLAIN_KERNEL, prior_odds=np.ones(1))
    # The search saw K / variance, and a cost C on that is a cost C / variance on K.
    return Selection(evidence.C / variance, evidence)


def _average_candidates(
    search: LeaveOneOutSearch, candidates: LearnedKernel, absent: Array, sampled_share: float
) -> Evidence:
    """The posterior mean, moved towards safer candidates where the sample may mislead.

    sampled_share : the share of all the labels that the search saw.
    """
    evidence = search.average(CANDIDATE_KERNELS, candidates.odds)

    if typical_ratio(search.label_shift) < 1:
        # Ranks, clusters and graphs follow the pool's density, and say little where it has none.
        odds = np.where(candidates.density_free, candidates.odds, NEGLIGIBLE_ODDS)
        half_are_absent = absent.mean() >= 1 / 2
        kept_share = 0 if half_are_absent else 1 - search.missing_share
        evidence = evidence.mixed(search.average(CANDIDATE_KERNELS, odds), kept_share)

    if sampled_share < 1:
        # A kernel of few dimensions may win on a sample of the labels, and have no use for the
        # rest. Their share goes to the kernels that can go on learning.
        odds = np.where(candidates.universal, candidates.odds, NEGLIGIBLE_ODDS)
        evidence = evidence.mixed(search.average(CANDIDATE_KERNELS, odds), sampled_share)
    return evidence
