"""The closed form of leave-one-out, against real refits."""

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

from tsvm_lib.tuning.ridge import RIDGES, ridge_path


def test_leave_one_out_equals_refitting():
    rng = np.random.default_rng(0)
    K, targets, weights = (
        rbf_kernel(rng.normal(size=(12, 3))),
        rng.normal(size=(12, 2)),
        rng.random(12) + 0.5,
    )
    held_out = ridge_path(K, targets, weights)[1]
    for k, ridge in enumerate(RIDGES):
        for row in range(12):
            rest = np.arange(12) != row
            model = KernelRidge(ridge, kernel="precomputed")
            model.fit(K[rest][:, rest], targets[rest], weights[rest])
            np.testing.assert_allclose(held_out[k, row], model.predict(K[[row]][:, rest])[0])
