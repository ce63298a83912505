"""The linear, polynomial, RBF and sigmoid kernels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from tsvm_lib._support import Array, jit
from tsvm_lib.kernels.base import Kernel
from tsvm_lib.kernels.points import Points

FORMULAS = ("linear", "poly", "rbf", "sigmoid")
RBF_UNIT = float(np.sqrt(2 / np.log(2)))  # exp(-|d|^2) = 2^(-|RBF_UNIT d|^2 / 2); base 2 is faster
DENSE_TILE = (512, 512)  # it stays in the processor's cache from the product to the exp
SPARSE_TILE_VALUES = 2**19  # likewise
MIN_SPARSE_TILE_HEIGHT = 8  # each sparse product has a fixed cost too


@dataclass
class VectorKernel(Kernel):
    """A kernel that is a function of x.x' and the two norms, so one matrix product serves a block.

        linear    k(x, x') = x.x'
        poly      k(x, x') = (gamma x.x' + coef0)^degree
        rbf       k(x, x') = exp(-gamma |x - x'|^2), where |x - x'|^2 = |x|^2 + |x'|^2 - 2 x.x'
        sigmoid   k(x, x') = tanh(gamma x.x' + coef0)

    centre : (n_features,), the origin that rows are measured from. It changes no linear or RBF
        machine, and keeps a large offset from swallowing the digits that tell rows apart.
    """

    name: str = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0
    centre: Array | None = None

    @property
    def needs_dense_rows(self) -> bool:
        return self.centre is not None

    def prepare(self, X: Any) -> Points:
        """Centre the rows, and scale them by sqrt(gamma) so that their products include it."""
        if self.centre is not None:
            X = (X.toarray() if sparse.issparse(X) else X) - self.centre
        elif self.name != "linear":
            X = X.astype(np.result_type(X.dtype, np.float32))  # a copy
        with np.errstate(over="ignore"):
            if self.name != "linear":
                X *= self.gamma**0.5 * (RBF_UNIT if self.name == "rbf" else 1)
            half_norms = row_norms(X, squared=True) / 2
            largest = 2 * half_norms.sum()
            if self.name == "poly":
                largest = (2 * half_norms.max(initial=0) + abs(self.coef0)) ** max(self.degree, 1)
        if not largest < np.inf:  # the compiled loops must never meet NaN
            raise ValueError("The kernel's values overflow. Scale the features, or lower gamma.")
        return Points(X, half_norms)

    def block(self, A: Points, B: Points) -> Array:
        if isinstance(A.data, np.ndarray) and isinstance(B.data, np.ndarray):
            products = A.data @ B.transposed
        else:
            products = safe_sparse_dot(A.data, B.transposed, dense_output=True)
            products = np.ascontiguousarray(products)
        if self.name != "rbf":
            return self._from_products(products)
        jit.gaussian_in_place(products, A.half_norms, B.half_norms)
        return products

    def apply(self, A: Points, B: Points, coefs: Array) -> Array:
        if self.name == "linear" and B.data.dtype == np.float64 and not sparse.issparse(coefs):
            return A.data @ (B.data.T @ coefs)  # through w, with no kernel value computed
        return super().apply(A, B, coefs)

    def _from_products(self, products: Array) -> Array:
        """k from the prepared rows' inner products, which it overwrites. Not for the RBF."""
        if self.name == "linear":
            return products
        products += float(self.coef0)
        if self.name == "sigmoid":
            return np.tanh(products, out=products)
        if self.degree < 2:
            return products**self.degree
        power = products * products
        for _ in range(self.degree - 2):  # many times faster than `**`
            power *= products
        return power

    def diagonal(self, points: Points) -> Array:
        if self.name == "rbf":
            return np.ones(len(points))
        return self._from_products(2 * points.half_norms)

    def tile(self, B: Points) -> tuple[int, int]:
        if sparse.issparse(B.data):  # cutting sparse columns costs more than it saves
            width = max(len(B), 1)
            return max(MIN_SPARSE_TILE_HEIGHT, SPARSE_TILE_VALUES // width), width
        return DENSE_TILE
