"""The vector kernels equal scikit-learn's, and a user's own Kernel needs only two methods."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels, rbf_kernel

from tsvm_lib import SVM
from tsvm_lib.kernels import FORMULAS, Kernel, Points, VectorKernel, kernel_matrix, make_kernel

PARAMETERS = {"gamma": 0.3, "degree": 4, "coef0": 0.5}
X = np.random.default_rng(0).normal(size=(600, 5))  # more rows than one tile holds


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("name", FORMULAS)
def test_each_way_to_compute_equals_scikit_learn(name, form):
    K = pairwise_kernels(X, metric=name, filter_params=True, **PARAMETERS)
    kernel = VectorKernel(name, **PARAMETERS)
    points, coefs = kernel.prepare(form(X)), X[:, :2]
    assert_allclose(kernel(form(X)), K, atol=1e-10)
    assert_allclose(kernel(form(X[:7]), form(X)), K[:7], atol=1e-10)
    assert_allclose(kernel.diagonal(points), K.diagonal())
    assert_allclose(kernel.apply(points, points, coefs), K @ coefs, atol=1e-8)
    assert_allclose(kernel_matrix(kernel, form(X)), K, atol=1e-10)


def test_gamma_is_scaled_as_in_svc_and_an_offset_costs_no_digits():
    kernel = make_kernel("rbf", X + 1e6)
    assert_allclose(kernel(X + 1e6), rbf_kernel(X, gamma=1 / (5 * X.var())), atol=1e-8)


@pytest.mark.parametrize("with_norms", [False, True])
def test_a_subclass_that_writes_only_prepare_and_block(with_norms):
    class Gaussian(Kernel):
        def prepare(self, X):
            return Points(X, (X**2).sum(axis=1) / 2) if with_norms else Points(X)

        def block(self, A, B):
            return rbf_kernel(A.data, B.data, gamma=0.3)

    y = X[:, 0] * X[:, 1] > 0
    own, built_in = SVM(kernel=Gaussian(), tol=1e-6), SVM(gamma=0.3, tol=1e-6)
    expected = built_in.fit(X, y).decision_function(X)
    assert_allclose(own.fit(X, y).decision_function(X), expected, atol=1e-4)
