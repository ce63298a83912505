"""The shipped data sets load with their published sizes."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from tsvm_lib import datasets

SIZES = {
    "ionosphere": (351, 2),
    "sonar": (208, 2),
    "wdbc": (569, 2),
    "magic": (19020, 2),
    "wine": (178, 3),
    "vehicle": (846, 4),
    "satimage": (6435, 6),
    "pendigits": (10992, 10),
    "mutag": (188, 2),
}


@pytest.mark.parametrize("name", SIZES)
def test_rows_and_classes(name):
    data = datasets.load(name)
    assert (len(data.X), len(data.classes)) == SIZES[name]
    assert np.unique(data.y).tolist() == list(range(len(data.classes)))


def test_wdbc_equals_scikit_learns_copy():
    ours, theirs = datasets.load("wdbc").X, load_breast_cancer().data
    np.testing.assert_allclose(np.sort(ours, axis=0), np.sort(theirs, axis=0), rtol=1e-6)


def test_a_misspelt_name_gets_the_nearest_one():
    with pytest.raises(ValueError, match="Did you mean 'sonar'"):
        datasets.load("sonor")
