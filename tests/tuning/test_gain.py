"""The verdict follows from who wins the disputes."""

import numpy as np

from tsvm_lib.tuning.gain import estimate_gain


def test_verdicts():
    truth, wrong = np.zeros(20, int), np.ones(20, int)
    assert estimate_gain(0.1, truth, wrong, truth).verdict == "helped"
    assert estimate_gain(0.1, wrong, truth, truth).verdict == "hurt"
    assert estimate_gain(0.1, truth, truth, truth).verdict == "unclear"
    assert estimate_gain(0.0, truth, wrong, truth).estimate == 0
