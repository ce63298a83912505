"""Our kernel PCA, against scikit-learn's."""

import numpy as np
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import rbf_kernel

from tsvm_lib.experiments import load_problems
from tsvm_lib.learned.kernel_pca import principal_axes


def test_cluster_coordinates_are_kernel_principal_components():
    K = rbf_kernel(load_problems("wdbc", max_rows=500)[0].X, gamma=0.02)
    ours = K @ principal_axes(K.astype(np.float32))[:, :5]
    theirs = KernelPCA(5, kernel="precomputed").fit_transform(K)
    signs = np.sign(np.sum(ours * theirs, axis=0))
    np.testing.assert_allclose((ours - ours.mean(axis=0)) * signs, theirs, atol=1e-3)
