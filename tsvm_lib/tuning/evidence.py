"""What the leave-one-out search finds. The kernel, C, the probabilities and the gain rest on it."""

from dataclasses import dataclass, replace

from tsvm_lib._support import Array
from tsvm_lib.tuning.labeled_rows import LabeledRows

# Leave-one-out predictions share their training rows, so each counts for less than an independent
# observation. Their log-likelihood is multiplied by this, the tau of chapter 8.
TEMPERING = 0.5


@dataclass
class Evidence:
    """The posterior mean over some hypotheses, each of which is one kernel with one ridge.

    kernel_weights : (n_kernels,), summing to 1.
    C : the cost that suits a kernel of variance 1.
    held_out : (n_held_out, n_machines), each row's scores by models that did not see it.
    pool_scores : (n_pool, n_machines), the scores of the unlabelled rows.
    pool_row_shares : (n_pool,), their sample weights, summing to 1.
    """

    kernel_weights: Array
    C: float
    held_out: Array
    pool_scores: Array
    pool_row_shares: Array
    labels: LabeledRows

    def mixed(self, other: "Evidence", share: float) -> "Evidence":
        """share * self + (1 - share) * other, for evidence on the same kernels and rows."""
        rest = 1 - share
        return replace(
            self,
            kernel_weights=share * self.kernel_weights + rest * other.kernel_weights,
            C=share * self.C + rest * other.C,
            held_out=share * self.held_out + rest * other.held_out,
            pool_scores=share * self.pool_scores + rest * other.pool_scores,
        )
