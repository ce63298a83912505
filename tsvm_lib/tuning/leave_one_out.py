"""Which kernels do the labelled rows believe in, and how far can the answer be trusted?

The judge is the SVM's least-squares sibling, kernel ridge regression on +-1 targets, because its
leave-one-out predictions have a closed form. A hypothesis is one kernel with one ridge.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, softmax

from tsvm_lib._support import Array
from tsvm_lib._support.threads import each
from tsvm_lib.transduction.one_against_all import positive_classes, signs, winners
from tsvm_lib.tuning.label_shift import share_ratios

RIDGES = np.array([0.003, 0.02, 0.1, 0.4, 1.5, 5, 20])  # for a kernel of variance 1
SLOPES = np.array([0.5, 1, 1.5, 2.2, 3.3, 5])  # from decision values to log-probabilities
TRUST = 0.5  # leave-one-out terms share their training rows, so each counts for less than one
VOTE_FACTORS = (9.0, 2.0, 0.25)  # in log-odds, for the three terms of `pool_vote`
# The pool keeps its vote until the held-out loss passes so many nats, plus this share of a guess's.
PATIENCE, SHARE_OF_GUESS = 5.0, 0.4
STRAY = 0.03  # the share of labels allowed to be plain wrong
INTERCEPT_VARIANCE = 10.0
C_SCALE = 1.5  # C = C_SCALE / sqrt(ridge): the hinge needs a narrower range than least squares


@dataclass
class Evidence:
    """weights : (n_kernels,), summing to 1.
    C : the cost that suits a kernel of variance 1.
    held_out : (n_judged, n_machines), scores by models, and weights, that did not see that row.
    codes : the classes of those rows.
    spread : the standard deviation of the same models' scores over the pool.
    """

    weights: Array
    C: float
    held_out: Array
    codes: Array
    spread: float

    def mixed(self, other: "Evidence", share: float) -> "Evidence":
        """This evidence with the given share, and the rest from `other`."""
        names = ("weights", "C", "held_out", "spread")
        parts = {n: share * getattr(self, n) + (1 - share) * getattr(other, n) for n in names}
        return replace(self, **parts)


class Trial:
    """Every hypothesis, tried on the labelled rows.

    columns : for each kernel, K(rows, labelled rows). The plain kernel comes first.
    codes, weights : of all the rows, with code -1 for the pool.
    absent : the classes that the pool is already known to lack.

    It finds `label_shift`, each class's `share_ratios`, and `missing_share`, the part of the
    labelled rows that has no counterpart in the pool.
    """

    def __init__(self, columns: list[Array], codes: Array, weights: Array, absent: Array) -> None:
        labeled, pool = np.flatnonzero(codes >= 0), codes < 0
        share = weights[pool] / weights[pool].sum()
        distinct, weights = _merge_copies(columns[0][labeled], codes[labeled], weights[labeled])
        codes, n_classes = codes[labeled[distinct]], codes.max() + 1
        # One class against many has few positive rows, which a low C would let it ignore.
        self.C_scale = C_SCALE * min(n_classes, 20) / 2 / weights.mean()
        weights, targets = weights / weights.mean(), _targets(codes, n_classes)
        # A row that is alone in its class cannot be predicted without itself, so it says nothing.
        judged = np.bincount(codes)[codes] > 1
        self.codes, counts = codes[judged], np.bincount(codes, weights)
        self.guess_loss = -weights[judged] @ np.log(counts / counts.sum())[self.codes]

        def leave_one_out(K: Array) -> tuple[Array, Array, Array]:
            K = K[np.ix_(labeled[distinct], distinct)] + INTERCEPT_VARIANCE
            coefs, held_out = ridge_path(K, targets, weights)
            held_out = held_out[:, judged]
            likelihood = log_likelihood(SLOPES[:, None, None, None] * held_out, self.codes)
            return coefs, held_out, likelihood * weights[judged]

        results = zip(*each(leave_one_out, columns), strict=True)
        coefs, self.held_out, self.likelihood = map(np.array, results)

        def pool_scores(kernel: int, coefs: Array) -> Array:
            return (columns[kernel][np.ix_(pool, distinct)] + INTERCEPT_VARIANCE) @ coefs

        def test_for_shift(n_kernels: int) -> Array:
            """By the mean of the first kernels' hypotheses, as the labels alone weigh them."""
            fit = self.likelihood[:n_kernels].sum(axis=-1).max(axis=1)
            belief = softmax(TRUST * fit)[..., None, None]
            mean_coefs = np.sum(belief * coefs[:n_kernels], axis=1)
            f = np.sum([pool_scores(k, mean_coefs[k]) for k in range(n_kernels)], axis=0)
            held_out = np.sum(belief * self.held_out[:n_kernels], axis=(0, 1))
            right = winners(held_out) == self.codes
            n_right = np.bincount(self.codes, weights[judged] * right, n_classes)
            pool_shares = np.bincount(winners(f), share, n_classes)
            return share_ratios(pool_shares, n_right, weights.sum())

        # The plain kernel is the sharper test where it suits the rows, and all of them elsewhere.
        self.label_shift = np.ones(n_classes)
        if pool.any():
            self.label_shift = np.minimum(test_for_shift(1), test_for_shift(len(columns)))
        self.label_shift[absent] = 0
        # A pool that lacks a class has no gap to show, and would vote for any kernel that splits
        # it. So that class's labelled rows vote in its place, with their held-out scores.
        stand_ins = weights * (1 - self.label_shift[codes]) / weights.sum()
        self.missing_share = float(stand_ins.sum())
        voters = np.r_[(1 - self.missing_share) * share, stand_ins]

        def vote(kernel: int) -> tuple[list[float], list[float]]:
            scores = pool_scores(kernel, coefs[kernel])
            own_scores = np.tile(targets, (len(RIDGES), 1, 1))  # for a row that is not held out
            own_scores[:, judged] = self.held_out[kernel]
            with_stand_ins = np.concatenate([scores, own_scores], axis=1)
            votes = [pool_vote(f, voters, counts) for f in with_stand_ins]
            return votes, [_spread(f, share) for f in scores]

        self.votes, self.spread = map(np.array, zip(*each(vote, range(len(columns))), strict=True))

    def weigh(self, kernels: slice, odds: Array) -> Evidence:
        """Average these kernels' hypotheses, each by how well it predicts the rows left out."""
        terms, prior = self.likelihood[kernels], np.log(odds)[:, None]
        total = terms.sum(axis=-1)  # (kernel, slope, ridge)
        fit = total.max(axis=1)
        loss = -np.sum(softmax(TRUST * fit + prior) * fit)
        vote = prior + vote_weight(loss, self.guess_loss) * self.votes[kernels]
        belief = softmax(TRUST * fit + vote)
        # To score a row honestly, weigh the hypotheses again without that row's own term.
        without = TRUST * (total[..., None] - terms).max(axis=1) + vote[..., None]
        held_out = self.held_out[kernels]
        if len(self.codes):
            held_out = softmax(without, axis=(0, 1))[..., None] * held_out
        ridge = np.exp(belief.sum(axis=0) @ np.log(RIDGES))
        return Evidence(
            weights=belief.sum(axis=1),
            C=float(self.C_scale / np.sqrt(ridge)),
            held_out=held_out.sum(axis=(0, 1)),
            codes=self.codes,
            spread=float(np.sum(belief * self.spread[kernels])),
        )


def ridge_path(K: Array, targets: Array, weights: Array) -> tuple[Array, Array]:
    """For each ridge, the coefficients (K + ridge / weights)^-1 targets and the held-out scores.

    Leaving row i out changes its score to target_i - coefficient_i / inverse_ii.
    """
    root = np.sqrt(weights)[:, None]
    values, vectors = np.linalg.eigh(root * K * root.T)
    vectors *= root
    shrink = 1 / (np.maximum(values, 0) + RIDGES[:, None])
    coefs = vectors @ (shrink[:, :, None] * (vectors.T @ targets))
    return coefs, targets - coefs / (shrink @ (vectors**2).T)[:, :, None]


def probabilities(scores: Array) -> Array:
    """Softmax over classes. With one machine, the two classes score -f and f."""
    both = np.concatenate([-scores, scores], axis=-1) if scores.shape[-1] == 1 else scores
    return softmax(both, axis=-1) if both.size else both


def log_likelihood(scores: Array, codes: Array) -> Array:
    p = probabilities(scores)
    return np.log((1 - STRAY) * p[..., np.arange(len(codes)), codes] + STRAY / p.shape[-1])


def pool_vote(f: Array, share: Array, counts: Array) -> float:
    """Log-odds for a hypothesis whose scores over the pool are f: it should find a gap there.

    Three things speak for one. The share of the scores' variance that lies between the predicted
    classes is near 1 across a gap, and 2/pi across a Gaussian. Scores that sit at the targets +-1
    show that the gap agrees with the labels. And the classes that it predicts should be large
    enough to have given the labelled rows' `counts`.
    """
    predicted, centred = winners(f), f - share @ f
    sizes = np.bincount(predicted, share, len(counts))
    sums = np.array([np.bincount(predicted, share * column, len(counts)) for column in centred.T])
    separation = np.sum(sums**2 / (sizes + 1e-300)) / (np.sum(share @ centred**2) + 1e-12)
    miss = np.sum(share @ (f - _targets(predicted, len(counts))) ** 2)
    terms = separation, -np.log(miss + 1e-3), counts @ np.log(sizes + 1e-3)
    return float(np.dot(VOTE_FACTORS, terms))


def vote_weight(loss: float, guess_loss: float) -> float:
    """How much the pool's vote counts, from 0 to 1.

    If held-out labels are predicted little better than by guessing from the class shares, then the
    classes overlap, and a gap in the pool is not their boundary. A few labels cannot show that.
    """
    return float(expit(PATIENCE + SHARE_OF_GUESS * guess_loss - loss))


def _targets(codes: Array, n_classes: int) -> Array:
    return np.column_stack([signs(codes, c) for c in positive_classes(n_classes)])


def _spread(f: Array, share: Array) -> float:
    return float(np.sqrt(np.mean(share @ (f - share @ f) ** 2)))


def slope(evidence: Evidence, pool_scores: Array, pool_weights: Array) -> float:
    """The factor from a model's decision values to log-probabilities, from the held-out rows."""
    grid = np.geomspace(0.2, 20, 60)
    fit = log_likelihood(grid[:, None, None] * evidence.held_out, evidence.codes).sum(axis=1)
    prior = -0.5 * (np.log(grid / 1.3) / 0.7) ** 2  # all that there is with one label a class
    judge_slope = np.exp(softmax(TRUST * fit + prior) @ np.log(grid))
    # The model is not the judge, and may spread the same rows more widely.
    spread = _spread(pool_scores, pool_weights / pool_weights.sum())
    ratio = evidence.spread / spread if min(spread, evidence.spread) > 1e-9 else 1
    return float(judge_slope * ratio)


def _merge_copies(K: Array, codes: Array, weights: Array) -> tuple[Array, Array]:
    """The distinct rows and their summed weights. A row's copy would give its label away."""
    diagonal = K.diagonal()
    distance = diagonal[:, None] + diagonal - 2 * K
    same = (np.abs(distance) <= 1e-12 * np.abs(diagonal)) & (codes[:, None] == codes)
    distinct, first = np.unique(same.argmax(axis=1), return_inverse=True)
    return distinct, np.bincount(first, weights)
