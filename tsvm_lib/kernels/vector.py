"""The linear, polynomial, RBF and sigmoid kernels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from tsvm_lib._support import Array, jit
from tsvm_lib.kernels.base import Kernel, Points

RBF_UNIT = float(np.sqrt(2 / np.log(2)))
SINGLE_ROUNDING = float(np.finfo(np.float32).eps)


@dataclass
class VectorKernel(Kernel):
    """A kernel that is a function of x.x' and the two norms, so one matrix product serves a block.

    Rows are measured from `centre`. That changes no linear or RBF machine, and keeps a large
    offset from swallowing the digits that tell rows apart. Preparing also folds gamma in.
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
        if self.centre is not None:
            X = (X.toarray() if sparse.issparse(X) else X) - self.centre
        elif self.name != "linear":
            X = X.astype(np.result_type(X.dtype, np.float32))  # a copy
        with np.errstate(over="ignore"):
            if self.name != "linear":  # the compiled loop for the RBF works in base 2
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
        jit.gaussian_in_place(products, A.extra, B.extra)
        return products

    def apply(self, A: Points, B: Points, coefs: Array) -> Array:
        if self.name == "linear" and B.data.dtype == np.float64 and not sparse.issparse(coefs):
            return A.data @ (B.data.T @ coefs)
        return super().apply(A, B, coefs)

    def _from_products(self, products: Array) -> Array:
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
        return self._from_products(2 * points.extra)

    def rounding(self, points: Points) -> Array:
        if self.name == "rbf":
            return SINGLE_ROUNDING * (1 + 2 * points.extra)
        largest = 2 * np.sqrt(points.extra) * np.sqrt(points.extra.max())  # Cauchy-Schwarz
        if self.name != "linear":
            largest += abs(self.coef0)
        power = self.degree if self.name == "poly" else 1
        return SINGLE_ROUNDING * (1 + power) * largest**power

    def cost(self, points: Points) -> float:
        return np.inf if sparse.issparse(points.data) else points.data.shape[1]

    def tile(self, B: Points) -> tuple[int, int]:
        if sparse.issparse(B.data):  # cutting sparse columns costs more than it saves
            return max(8, 2**19 // max(len(B), 1)), max(len(B), 1)
        return 512, 512
