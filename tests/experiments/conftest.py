import pytest
from sklearn.datasets import make_blobs

from tsvm_lib import SVM, TSVM
from tsvm_lib.datasets import Dataset
from tsvm_lib.experiments import LabeledOnly


@pytest.fixture(scope="session")
def blobs():
    """Makes a data set with classes of the given sizes."""

    def blobs(sizes=(40, 40), spread=3.0):
        X, y = make_blobs(list(sizes), cluster_std=spread, random_state=0)
        return Dataset("blobs", X, y, tuple("abcdef"[: len(sizes)]))

    return blobs


@pytest.fixture
def tuned_models():
    """What `compare` takes in order to tune on each draw."""

    def tuned_models(C, gamma):
        return {
            "SVM": LabeledOnly(SVM(C, gamma=gamma, multiclass="ovr")),
            "TSVM": TSVM("progressive", "rbf", C, gamma=gamma),
        }

    return tuned_models
