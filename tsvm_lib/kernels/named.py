"""From an estimator's parameters to its kernel."""

from math import prod
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.utils.extmath import row_norms

from tsvm_lib._support import Array
from tsvm_lib.kernels.base import Kernel
from tsvm_lib.kernels.custom import FunctionKernel, PrecomputedKernel
from tsvm_lib.kernels.vector import FORMULAS, VectorKernel

NAMES = (*FORMULAS, "precomputed")
MAX_MADE_DENSE = 2**25  # entries: 256 MB
DENSE_SPEEDUP = 12  # an entry of a sparse product costs about this many dense ones
BATCH_ENTRIES = 2**16  # X - mean is slow to write whole, and this much stays in cache


def make_kernel(
    kernel: Any,
    X: Any,
    gamma: float | str = "scale",
    degree: int = 3,
    coef0: float = 0.0,
    weights: Array | None = None,
) -> Kernel:
    """The kernel that an estimator's parameters name, for the training rows X."""
    if isinstance(kernel, Kernel):
        return kernel
    if callable(kernel):
        return FunctionKernel(kernel)
    if kernel == "precomputed":
        return PrecomputedKernel()
    share = np.full(X.shape[0], 1 / X.shape[0]) if weights is None else weights / weights.sum()
    means = share @ X
    if gamma == "scale":
        gamma = 1.0 if kernel == "linear" else _scale_gamma(X, share, means.mean())
    elif gamma == "auto":
        gamma = 1 / X.shape[1]
    centred = kernel in ("linear", "rbf")
    if sparse.issparse(X):  # centring makes rows dense, which is faster for an RBF on full rows
        centred = kernel == "rbf" and prod(X.shape) < min(DENSE_SPEEDUP * X.nnz, MAX_MADE_DENSE)
    return VectorKernel(kernel, float(gamma), degree, coef0, means if centred else None)


def kernel_matrix(kernel: VectorKernel, X: Any) -> Array:
    """The whole matrix K (n, n) of one of the FORMULAS, by scikit-learn."""
    if kernel.centre is not None:
        X = (X.toarray() if sparse.issparse(X) else X) - kernel.centre
    parameters = {"gamma": kernel.gamma, "degree": kernel.degree, "coef0": kernel.coef0}
    with np.errstate(over="ignore", invalid="ignore"):
        K = pairwise_kernels(X, metric=kernel.name, filter_params=True, **parameters)
    if not np.isfinite(K).all():
        raise ValueError("The kernel's values overflow. Scale the features, or lower gamma.")
    return K


def _scale_gamma(X: Any, share: Array, mean: float) -> float:
    """1 / (features * variance of all entries), where each row counts by its `share`."""
    with np.errstate(over="ignore", invalid="ignore"):
        if sparse.issparse(X):
            spread = share @ row_norms(X, squared=True) - X.shape[1] * mean**2
        else:
            step = BATCH_ENTRIES // X.shape[1] + 1
            pieces = (slice(start, start + step) for start in range(0, len(X), step))
            spread = sum(share[rows] @ row_norms(X[rows] - mean, squared=True) for rows in pieces)
        doubtful = not spread > 1e-12 * X.shape[1] * mean**2  # it may be rounding and no more
    if doubtful and (counted := X[share > 0]).min() == counted.max():
        return 1.0
    if not 1e-305 < spread < np.inf:
        raise ValueError("The features' variance is beyond floating point. Scale the features.")
    return 1 / spread
