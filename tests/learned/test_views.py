"""The views measure the same distances in sparse rows as in dense ones."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.preprocessing import normalize

from tsvm_lib.learned.views import make_views


@pytest.mark.parametrize("view", ["ranked", "whitened"])
def test_a_sparse_view_stays_sparse_and_keeps_the_dense_views_distances(view):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 600)) * (rng.random((40, 600)) < 0.05)
    Z = make_views(sparse.csr_array(X))[view](sparse.csr_array(X))
    assert Z.nnz <= 3 * np.count_nonzero(X)
    np.testing.assert_allclose(pdist(Z.toarray()), pdist(make_views(X)[view](X)))
    assert set(make_views(normalize(sparse.csr_array(X)))) == {"given"}
