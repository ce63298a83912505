"""The tuned SVM that a TSVM is compared with."""

import numpy as np
import pytest

from tsvm_lib import experiments


def test_tuning_finds_the_narrow_kernel_that_stripes_need():
    x = np.linspace(0, 6, 120, endpoint=False)[:, None]
    assert experiments.tune(x, np.floor(x[:, 0]) % 2)["gamma"] == pytest.approx(4 / x.var())


def test_a_tie_goes_to_the_first_setting():
    X = np.repeat([[-1.0], [1.0]], 6, axis=0)  # every setting gets every row right
    y = np.repeat([0.0, 1.0], 6)
    assert experiments.tune(X, y) == {"C": 10, "gamma": 1}
