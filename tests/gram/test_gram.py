"""However its rows are cached, evicted or mirrored, a Gram answers as the whole matrix would."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel

from tsvm_lib.gram import KernelGram
from tsvm_lib.kernels import make_kernel


@pytest.mark.parametrize("cache_size", [0.001, 12, 1024])
@pytest.mark.parametrize("kind", ["narrow", "middling", "wide", "sparse", "function", "given"])
def test_any_sequence_of_requests(kind, cache_size):
    rng, n = np.random.default_rng(0), 2200
    X = rng.normal(size=(n, {"narrow": 3, "wide": 300, "sparse": 300}.get(kind, 80)))
    X = sparse.csr_array(X * (X > 2)) if kind == "sparse" else X
    K = rbf_kernel(X)
    X = K if kind == "given" else X
    name = {"function": rbf_kernel, "given": "precomputed"}.get(kind, "rbf")
    kernel = make_kernel(name, X, gamma="auto")
    gram = KernelGram(kernel, kernel.prepare(X), cache_size, allowed_error=1e-3)
    for size in [5, 300, 300, 1, 500, 40, 900, 300]:
        points, coefs = rng.choice(n, size, replace=False), rng.normal(size=size)
        assert_allclose(gram.dot(points, coefs), K[:, points] @ coefs, atol=1e-4)
        repeated = np.r_[points, rng.choice(n, size), points[:3]]
        assert_allclose(gram.block(repeated), K[np.ix_(repeated, repeated)], atol=1e-5)
        part = gram.subset(points)
        assert_allclose(part.dot(np.arange(size), coefs), K[points][:, points] @ coefs, atol=1e-4)
    assert_allclose(gram.diagonal(), 1)
