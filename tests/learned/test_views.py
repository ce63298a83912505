"""The views measure the same distances in sparse rows as in dense ones."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import normalize

from tsvm_lib.learned.views import Ranked, make_views


@pytest.mark.parametrize("view", ["ranked", "whitened"])
def test_a_sparse_view_stays_sparse_and_keeps_the_dense_views_distances(view):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 600)) * (rng.random((40, 600)) < 0.05)
    Z = make_views(sparse.csr_array(X))[view](sparse.csr_array(X))
    assert Z.nnz <= 3 * np.count_nonzero(X)
    np.testing.assert_allclose(pdist(Z.toarray()), pdist(make_views(X)[view](X)))
    assert set(make_views(normalize(sparse.csr_array(X)))) == {"given"}


def test_one_ranked_coordinate_stands_for_three_where_a_column_has_two_values():
    X = np.random.default_rng(0).normal(size=(50, 3))
    X[:, 0], X[:, 1] = X[:, 0] > 0.8, 7
    ranks = ((X[:, None] > X).mean(axis=1) + (X[:, None] >= X).mean(axis=1)) / 2
    cosines = np.hstack([np.cos(k * np.pi * ranks) / k for k in (1, 2, 3)])
    assert Ranked(X)(X).shape == (50, 5)
    assert_allclose(rbf_kernel(Ranked(X)(X), gamma=1), rbf_kernel(cosines, gamma=1))
