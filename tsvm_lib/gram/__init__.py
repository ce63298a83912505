"""The kernel matrix of the training rows, without ever holding more of it than a cache allows."""

from scipy import sparse

from tsvm_lib.gram.base import Gram
from tsvm_lib.gram.cached import KernelGram
from tsvm_lib.gram.features import FeatureGram, low_rank_gram
from tsvm_lib.gram.matrix import MatrixGram, as_gram
from tsvm_lib.kernels import Kernel, Points, VectorKernel

__all__ = [
    "FeatureGram",
    "Gram",
    "KernelGram",
    "MatrixGram",
    "as_gram",
    "low_rank_gram",
    "make_gram",
]

MAX_DENSE_FEATURES = 1024  # beyond this, a linear problem is better solved through its kernel


def make_gram(
    kernel: Kernel, points: Points, cache_size: float = 1024, allowed_error: float = 0
) -> Gram:
    """The exact Gram: explicit features for a linear kernel, and cached rows for the rest."""
    if isinstance(kernel, VectorKernel) and kernel.name == "linear":
        X = points.data
        if sparse.issparse(X) or X.shape[1] <= min(MAX_DENSE_FEATURES, len(points)):
            return FeatureGram(X, kernel)
    return KernelGram(kernel, points, cache_size, allowed_error)
