"""A kernel matrix that is known through its features: linear, or of low rank."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from tsvm_lib._support import Array
from tsvm_lib._support.linalg import inverse_root
from tsvm_lib._support.threads import each, spans
from tsvm_lib.gram.base import CompactCoefs, Gram
from tsvm_lib.gram.matrix import combine_rows
from tsvm_lib.kernels import Expansion, Kernel, Points, VectorKernel

BATCH_ROWS = 2**14  # at a time: enough to be worth a thread, and little memory
BATCH_VALUES = 2**21  # likewise, in entries of F
EIGENVALUE_CUTOFF = 1e-10  # as a share of the largest: smaller ones are mostly rounding
MIN_FLOAT32_VALUE, MAX_FLOAT32_VALUE = 1e-20, 1e17  # of K, well within float32's range


class FeatureGram(Gram):
    """K = F F' for explicit features F (n, d), dense or sparse.

    For a low-rank kernel, F = K(X, landmarks) @ projection. Otherwise the kernel is linear.
    """

    def __init__(
        self,
        features: Any,
        kernel: Kernel | None = None,
        landmarks: Points | None = None,
        projection: Array | None = None,
    ) -> None:
        self.features, self.size = features, features.shape[0]
        self.kernel = VectorKernel("linear") if kernel is None else kernel
        self.landmarks, self.projection = landmarks, projection

    def diagonal(self) -> Array:
        return self._diagonal

    @cached_property
    def _diagonal(self) -> Array:
        return row_norms(self.features, squared=True).astype(np.float64)

    def combine(self, points: Array, coefs: Array) -> Array:
        if sparse.issparse(self.features):
            if 3 * len(points) > self.size:  # cheaper than copying so many rows
                return np.bincount(points, coefs, self.size) @ self.features
            return coefs @ self.features[points]
        parts = each(
            lambda span: combine_rows(self.features, points[span], coefs[span]),
            spans(len(points), BATCH_ROWS),
        )
        return sum(parts, np.zeros(self.features.shape[1]))

    def project(self, w: Array) -> Array:
        if sparse.issparse(self.features):
            return self.features @ w
        w = w.astype(self.features.dtype)
        parts = each(lambda span: self.features[span] @ w, spans(self.size, BATCH_VALUES // len(w)))
        return np.concatenate(parts, dtype=np.float64)

    def block(self, points: Array) -> Array:
        chosen = self.features[points].astype(np.float64)
        return np.ascontiguousarray(safe_sparse_dot(chosen, chosen.T, dense_output=True))

    def dot(self, points: Array, coefs: Array) -> Array:
        return self.project(self.combine(points, coefs))

    def subset(self, points: Array) -> Gram:
        return FeatureGram(self.features[points])

    def with_mean(self, share: Array) -> Gram:
        mean = self.combine(np.arange(self.size), share).astype(self.features.dtype)[None]
        if sparse.issparse(self.features):
            gram = FeatureGram(sparse.vstack([self.features, sparse.csr_array(mean)], format="csr"))
        else:
            gram = FeatureGram(np.vstack([self.features, mean]))
        gram.mean_row = self.size
        return gram

    def compact(self, coefs: Array) -> CompactCoefs:
        """w, which has a coefficient for every feature."""
        points, values = super().compact(coefs)
        return slice(None), self.combine(points, values)

    def expansion(self, functions: list[CompactCoefs], intercepts: Array) -> Expansion:
        w = np.column_stack([values for _, values in functions])
        coef = w if self.projection is None else self.projection @ w
        support = None if self.landmarks is None else self.landmarks.detached()
        return Expansion(self.kernel, support, coef, intercepts)


def low_rank_gram(kernel: Kernel, X: Any, landmark_rows: Array) -> FeatureGram:
    """Nystroem's approximation: each row is projected on the landmarks' span in feature space.

    With landmarks L, the features are F = K(X, L) K(L, L)^(-1/2), shape (n, rank).
    """
    landmarks = kernel.prepare_rows(X, landmark_rows)
    K = kernel.matrix(landmarks, landmarks)
    projection = inverse_root(K, EIGENVALUE_CUTOFF)
    rank = projection.shape[1]
    if rank == 0:
        raise ValueError("The kernel has no positive part on these rows, so it has no low rank.")
    project = Expansion(kernel, landmarks, projection, np.zeros(rank))
    fits_float32 = MIN_FLOAT32_VALUE < np.abs(K).max() < MAX_FLOAT32_VALUE
    features = np.empty((X.shape[0], rank), np.float32 if fits_float32 else np.float64)
    for span in spans(len(features), BATCH_ROWS):
        features[span] = project(X[span])
    return FeatureGram(features, kernel, landmarks, projection)
