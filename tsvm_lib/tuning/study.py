"""Choosing the kernel and C for one training set."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from tsvm_lib._support import Array
from tsvm_lib._support.rows import Rows
from tsvm_lib._support.sampling import labeled_sample, projection, sample
from tsvm_lib.kernels import Kernel, Points
from tsvm_lib.learned.blend import MIN_KERNEL_WEIGHT
from tsvm_lib.learned.candidates import Candidate
from tsvm_lib.learned.fitting import Candidates
from tsvm_lib.learned.supervised import Labels
from tsvm_lib.tuning.evidence import Evidence
from tsvm_lib.tuning.label_shift import LabelShift, absent_classes, share_ratios
from tsvm_lib.tuning.labeled_rows import LabeledRows, distinct_labeled_rows
from tsvm_lib.tuning.leave_one_out import KernelColumns, LeaveOneOutSearch

MAX_LABELED_ROWS = 500  # each kernel costs an eigendecomposition, which is cubic in them
MAX_POOL_ROWS = 4000  # the clusters and graphs cost time and memory that are quadratic in them
# Labelling a row costs a kernel value for each row of the sample, so a vast pool's is smaller.
MAX_KERNEL_VALUES = 1_500_000_000
MIN_POOL_ROWS = 1500  # but it must still show the pool's shape
VAST_ROWS = 100_000  # from here on, labelling the rows costs far more than the fit
MIN_WEIGHT_IF_VAST = 0.05  # of a candidate: a light one takes as long as a heavy one
PLAIN_POOL_ROWS = 750  # where no kernel is learned, and only C and the gain need a sample
ROUNDING = 1e-12  # a squared distance or a variance this much smaller than k(x, x) is 0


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
    """

    kernel: Kernel
    kernel_weights: dict[str, float]
    chosen: Selection
    plain: Selection
    sample: Sample
    label_shift: LabelShift


def sample_rows(keys: Array, known: Rows, learn: bool) -> Array:
    """The labelled and unlabelled rows that a study looks at, in ascending order."""
    n_pool_rows = PLAIN_POOL_ROWS
    if learn:
        affordable = MAX_KERNEL_VALUES // len(keys)
        n_pool_rows = min(MAX_POOL_ROWS, max(MIN_POOL_ROWS, affordable))
    pool = np.flatnonzero((known.codes < 0) & (known.weight > 0))
    labeled = labeled_sample(known.codes, keys, MAX_LABELED_ROWS)
    return np.union1d(labeled, sample(pool, keys, n_pool_rows))


def make_study(plain: Kernel, learn: bool, X: Any, known: Rows) -> Study:
    """Choose C for the kernel `plain` and, if `learn`, a blend of kernels in its place."""
    keys = projection(X)
    rows = sample_rows(keys, known, learn)
    codes, weight, n_labels = known.codes[rows], known.weight[rows], np.sum(known.codes >= 0)
    labeled, pool_weight = np.flatnonzero(codes >= 0), weight * (codes < 0)
    points = plain.prepare_rows(X, rows)

    # 1. Find the labelled rows that must be held out together.
    distances = [_squared_distances(plain, points, labeled)]
    if learn:
        candidates = Candidates(X[rows], labeled)
        if (Z := candidates.Z.get(("whitened", False))) is not None:
            Z = Z[candidates.anchor_of]
            distances.append(euclidean_distances(Z[labeled], Z, squared=True))
    labels = distinct_labeled_rows(distances, codes, weight, known.groups[rows], keys[rows])

    # 2. Choose C for the plain kernel. A cost C on K / variance is a cost C / variance on K.
    K, variance = _standardised_matrix(plain, points, labels)
    evidence = LeaveOneOutSearch([KernelColumns(K)], labels, pool_weight).average(np.ones(1))
    chosen = baseline = Selection(evidence.C / variance, evidence)

    # 3. Weigh the candidates.
    kernel, absent = plain, np.zeros(labels.n_classes, bool)
    kernel_weights: dict[str, float] = {}
    if learn:
        absent = absent_classes(plain, points, codes, keys[rows])
        one_hot = np.eye(labels.n_classes)[labels.codes]
        given = Labels(labels.rows, one_hot, labels.sample_weight)
        total, points = candidates.fit(given)
        matrices = zip(candidates.members, total.blocks(points, points[labels.rows]), strict=True)
        columns = [
            KernelColumns(K, partial(_refit, candidates, c, given) if c.supervised else None)
            for c, K in matrices
        ]
        search = LeaveOneOutSearch(columns, labels, pool_weight)
        evidence = _average(search, candidates.members, absent, len(labeled) / n_labels)
        min_weight = MIN_WEIGHT_IF_VAST if len(keys) >= VAST_ROWS else MIN_KERNEL_WEIGHT
        kernel, points, kernel_weights = total.blend(evidence.kernel_weights, points, min_weight)
        chosen = Selection(evidence.C, evidence)

    # 4. Compare the class shares of the pool with those of the labels.
    shift = LabelShift(share_ratios(evidence), absent)
    return Study(kernel, kernel_weights, chosen, baseline, Sample(rows, points, keys), shift)


def _squared_distances(kernel: Kernel, points: Points, labeled: Array) -> Array:
    """(n_labelled, n), in the kernel's feature space. Those of copies are exactly 0."""
    diagonal = kernel.diagonal(points)
    with np.errstate(over="ignore", invalid="ignore"):
        distances = diagonal[labeled, None] + diagonal - 2 * kernel.matrix(points[labeled], points)
    if not np.isfinite(distances).all():
        raise ValueError("The kernel's values overflow. Scale the features, or lower gamma.")
    distances[np.abs(distances) <= ROUNDING * np.abs(diagonal)] = 0
    distances[np.arange(len(labeled)), labeled] = 0
    return distances


def _standardised_matrix(
    kernel: Kernel, points: Points, labels: LabeledRows
) -> tuple[Array, float]:
    """K(rows, labelled rows), centred and scaled in feature space, and the variance it had.

    With m the labelled rows' mean in feature space, the variance is their mean |phi(x) - m|^2, and
    an entry is <phi(x) - m, phi(x') - m> / variance.
    """
    row_shares = labels.sample_weight / labels.sample_weight.sum()
    K = kernel.matrix(points, points[labels.rows])
    column_means = row_shares @ K[labels.rows]  # <m, phi(x')>
    grand_mean = column_means @ row_shares  # <m, m>

    variance = abs(row_shares @ K[labels.rows].diagonal() - grand_mean)
    if variance <= ROUNDING * np.abs(column_means).max():
        variance = 1.0

    row_means = K @ row_shares  # <phi(x), m>
    centred = K - column_means - row_means[:, None] + grand_mean
    return centred / variance, variance


def _refit(candidates: Candidates, candidate: Candidate, given: Labels, kept: Array) -> Array:
    """The candidate's matrix over all the labelled rows, when it is fitted to the `kept` ones."""
    term, points = candidates.term(candidate, given[kept], given.rows)
    return term.factor * term.kernel.block(points, points)


def _average(
    search: LeaveOneOutSearch, candidates: list[Candidate], absent: Array, sampled_share: float
) -> Evidence:
    """The posterior mean, moved towards safer candidates where the sample may mislead.

    sampled_share : the share of all the labels that the search saw.
    """
    odds = np.array([candidate.odds for candidate in candidates])
    if absent.mean() >= 1 / 2:
        # Ranks, clusters and graphs follow the pool's density, and say little where it has none.
        odds = odds * [candidate.is_density_free for candidate in candidates]
    evidence = search.average(odds)

    # A kernel of few dimensions may win on a sample of the labels, and have no use for the rest.
    # Their share goes to the kernels that can go on learning, unless they only fill known groups.
    unseen_share = (1 - sampled_share) * np.mean(search.labels.group_size == 1)
    if unseen_share > 0:
        odds = odds * [candidate.is_universal for candidate in candidates]
        evidence = evidence.mixed(search.average(odds), 1 - unseen_share)
    return evidence
