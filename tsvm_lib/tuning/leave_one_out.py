"""The leave-one-out search: Bayesian model averaging over kernels and ridges.

A hypothesis is kernel ridge regression with one kernel and one ridge. As in chapter 8,

    log posterior = TEMPERING * log-likelihood of the held-out labels, at the best slope
                    + vote_weight * the pool's vote
                    + log prior odds + constant
"""

import numpy as np
from scipy.special import softmax

from tsvm_lib._support import Array
from tsvm_lib._support.threads import each
from tsvm_lib.transduction.one_against_all import winners
from tsvm_lib.tuning.calibration import log_likelihood, score_std
from tsvm_lib.tuning.evidence import TEMPERING, Evidence
from tsvm_lib.tuning.label_shift import share_ratios
from tsvm_lib.tuning.labeled_rows import distinct_labeled_rows
from tsvm_lib.tuning.ridge import INTERCEPT_VARIANCE, RIDGES, ridge_path
from tsvm_lib.tuning.vote import pool_vote, vote_weight

# From scores to log-probabilities. Each hypothesis takes its best, since a ridge shrinks scores.
SLOPES = np.array([0.5, 1, 1.5, 2.2, 3.3, 5])
C_SCALE = 1.5  # C = C_SCALE / sqrt(ridge): the hinge needs a narrower range than least squares
MAX_CLASSES_IN_C = 20  # C grows with the number of classes, but must not grow without bound


class LeaveOneOutSearch:
    """Tries every hypothesis. `average` then weighs those of some of the kernels.

    matrices : for each kernel, K(rows, labelled rows), (n, n_labelled). The plain one comes first.
    codes, sample_weight : (n,), with code -1 for the pool.
    absent : (n_classes,), whether the pool is already known to lack the class.

    Attributes
    ----------
    coefs : (n_kernels, n_ridges, n_distinct, n_machines), of the distinct labelled rows.
    held_out : (n_kernels, n_ridges, n_held_out, n_machines), the leave-one-out scores.
    log_likelihoods : (n_kernels, n_slopes, n_ridges, n_held_out), times the sample weights.
    label_shift : (n_classes,), as `share_ratios` gives it.
    missing_share : the share of the labelled rows that has no counterpart in the pool.
    votes, pool_stds : (n_kernels, n_ridges), from each hypothesis's scores over the pool.
    """

    def __init__(
        self, matrices: list[Array], codes: Array, sample_weight: Array, absent: Array
    ) -> None:
        self.matrices = matrices
        self.labels = distinct_labeled_rows(matrices[0], codes, sample_weight)
        self.pool = codes < 0
        self.pool_row_shares = sample_weight[self.pool] / sample_weight[self.pool].sum()
        kernels = range(len(matrices))

        # 1. Predict each label from the others.
        fits = each(self._leave_one_out, kernels)
        self.coefs = np.array([coefs for coefs, _, _ in fits])
        self.held_out = np.array([held_out for _, held_out, _ in fits])
        self.log_likelihoods = np.array([terms for _, _, terms in fits])

        # 2. See whether the pool is short of a class.
        self.label_shift = self._find_label_shift(absent)
        self.missing_share = float(self._missing_row_shares().sum())

        # 3. Let the pool vote.
        results = each(self._vote, kernels)
        self.votes = np.array([votes for votes, _ in results])
        self.pool_stds = np.array([stds for _, stds in results])

    def average(self, kernels: slice, prior_odds: Array) -> Evidence:
        """The posterior mean over the hypotheses of these kernels, which have these odds."""
        fit = self._best_log_likelihood(kernels)
        log_prior = np.log(prior_odds)[:, None]
        expected_loss = -np.sum(softmax(TEMPERING * fit + log_prior) * fit)
        from_pool = vote_weight(expected_loss, self.labels.guess_loss) * self.votes[kernels]
        log_odds = log_prior + from_pool
        posterior = softmax(TEMPERING * fit + log_odds)  # (n_kernels, n_ridges)

        ridge = np.exp(posterior.sum(axis=0) @ np.log(RIDGES))  # the geometric mean
        return Evidence(
            kernel_weights=posterior.sum(axis=1),
            C=self._C_for(ridge),
            held_out=self._nested_held_out(kernels, log_odds),
            codes=self.labels.held_out_codes,
            pool_std=float(np.sum(posterior * self.pool_stds[kernels])),
        )

    def _leave_one_out(self, kernel: int) -> tuple[Array, Array, Array]:
        """One kernel's part of `coefs`, `held_out` and `log_likelihoods`."""
        labels = self.labels
        K = self._matrix(kernel, labels.rows)
        coefs, scores = ridge_path(K, labels.targets, labels.sample_weight)
        held_out = scores[:, labels.is_held_out]
        terms = log_likelihood(SLOPES[:, None, None, None] * held_out, labels.held_out_codes)
        return coefs, held_out, terms * labels.held_out_weight

    def _matrix(self, kernel: int, rows: Array) -> Array:
        """K(rows, distinct labelled rows), with the intercept. Times `coefs`, it gives scores."""
        return self.matrices[kernel][np.ix_(rows, self.labels.columns)] + INTERCEPT_VARIANCE

    def _best_log_likelihood(self, kernels: slice) -> Array:
        """(n_kernels, n_ridges): the log-likelihood of the held-out labels, at the best slope."""
        return self.log_likelihoods[kernels].sum(axis=-1).max(axis=1)

    def _find_label_shift(self, absent: Array) -> Array:
        ratios = np.ones(self.labels.n_classes)
        if self.pool.any():
            # The plain kernel is the sharper test where it suits the rows, and all elsewhere.
            ratios = self._share_ratios(n_kernels=1)
            if len(self.matrices) > 1:
                ratios = np.minimum(ratios, self._share_ratios(n_kernels=len(self.matrices)))
        ratios[absent] = 0
        return ratios

    def _share_ratios(self, n_kernels: int) -> Array:
        """Test for label shift with the first kernels' mean, as the labels alone weigh them."""
        labels = self.labels
        fit = self._best_log_likelihood(slice(n_kernels))
        posterior = softmax(TEMPERING * fit)[..., None, None]

        coefs = np.sum(posterior * self.coefs[:n_kernels], axis=1)
        f = np.sum([self._matrix(k, self.pool) @ coefs[k] for k in range(n_kernels)], axis=0)
        pool_shares = np.bincount(winners(f), self.pool_row_shares, labels.n_classes)

        held_out = np.sum(posterior * self.held_out[:n_kernels], axis=(0, 1))
        weight_if_right = labels.held_out_weight * (winners(held_out) == labels.held_out_codes)
        n_right = np.bincount(labels.held_out_codes, weight_if_right, labels.n_classes)
        return share_ratios(pool_shares, n_right, labels.sample_weight.sum())

    def _missing_row_shares(self) -> Array:
        """(n_distinct,): each row's share of the labels, times the part of it the pool lacks."""
        missing = 1 - self.label_shift[self.labels.codes]
        return self.labels.sample_weight * missing / self.labels.sample_weight.sum()

    def _vote(self, kernel: int) -> tuple[list[float], list[float]]:
        """One kernel's part of `votes` and `pool_stds`.

        A pool that lacks a class has no gap to show, and would vote for any kernel that splits
        it. So that class's labelled rows vote in place of the missing ones.
        """
        labels = self.labels
        pool_scores = self._matrix(kernel, self.pool) @ self.coefs[kernel]
        # A labelled row votes with its held-out score, or with its target if it has none.
        labeled_scores = np.tile(labels.targets, (len(RIDGES), 1, 1))
        labeled_scores[:, labels.is_held_out] = self.held_out[kernel]

        scores = np.concatenate([pool_scores, labeled_scores], axis=1)
        present_row_shares = (1 - self.missing_share) * self.pool_row_shares
        row_shares = np.concatenate([present_row_shares, self._missing_row_shares()])
        class_counts = labels.class_counts
        votes = [pool_vote(f, row_shares, class_counts) for f in scores]
        return votes, [score_std(f, self.pool_row_shares) for f in pool_scores]

    def _nested_held_out(self, kernels: slice, log_odds: Array) -> Array:
        """(n_held_out, n_machines): the mean scores, under a posterior without the row's own term.

        The full posterior favours the hypotheses that predict that very row, and so flatters it.
        """
        held_out = self.held_out[kernels]
        if self.labels.is_held_out.any():
            terms = self.log_likelihoods[kernels]
            fit_without_row = (terms.sum(axis=-1, keepdims=True) - terms).max(axis=1)
            posterior = softmax(TEMPERING * fit_without_row + log_odds[..., None], axis=(0, 1))
            held_out = posterior[..., None] * held_out
        return held_out.sum(axis=(0, 1))

    def _C_for(self, ridge: float) -> float:
        # One class against many has few positive rows, which a low C would let it ignore.
        scale = C_SCALE * min(self.labels.n_classes, MAX_CLASSES_IN_C) / 2
        return float(scale / self.labels.mean_weight / np.sqrt(ridge))
