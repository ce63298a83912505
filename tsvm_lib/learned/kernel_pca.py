"""Kernel principal components, among the first few of which a split between clusters shows.

scikit-learn's randomised `KernelPCA` finds the same ones, but takes two to three times as long.
"""

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib._support.linalg import inverse_root

N_COMPONENTS = 16  # more than any candidate takes, since the last ones converge slowly
N_KRYLOV_STEPS = 6  # each is a pass over K, and an RBF kernel's eigenvalues fall fast
# A direction whose squared length is below either of these is what rounding left of the basis.
RELATIVE_CUTOFF = 1e-10
ABSOLUTE_CUTOFF = 1e-12
EIGENVALUE_CUTOFF = 1e-5  # of the largest: K is float32, so smaller ones are mostly rounding


def principal_axes(K: Array) -> Array:
    """(n, n_components), such that K(x, rows) @ axes are x's leading principal components.

    For K (n, n), axis j is v_j / sqrt(lambda_j), from the centred K's eigenvectors and eigenvalues.
    A block Krylov method seeks them in the span of R, K R, K^2 R, ..., for a random block R.
    """
    n = len(K)
    block = np.random.default_rng(0).normal(size=(n, N_COMPONENTS))
    basis = np.full((n, 1), n**-0.5)  # staying orthogonal to the constant vector centres K
    products = []
    for _ in range(N_KRYLOV_STEPS):
        block = _orthonormalised(block, basis)
        basis = np.hstack([basis, block])
        block = (K @ block.astype(K.dtype)).astype(np.float64)
        products.append(block)

    basis = basis[:, 1:]  # without the constant vector
    projected_K = basis.T @ np.hstack(products)  # basis' K basis
    axes = basis @ inverse_root(projected_K, EIGENVALUE_CUTOFF)[:, :N_COMPONENTS]
    return axes if axes.size else np.zeros((n, 1))  # all rows may be the same


def _orthonormalised(block: Array, basis: Array) -> Array:
    """Orthonormal columns for the part of `block` that is orthogonal to `basis`."""
    for _ in range(2):  # a second pass removes what rounding left of the first
        block = block - basis @ (basis.T @ block)
        block = block @ inverse_root(block.T @ block, RELATIVE_CUTOFF, ABSOLUTE_CUTOFF)
    return block
