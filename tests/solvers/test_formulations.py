"""The textbook primal and dual agree with each other, with libsvm and with a closed form."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from tsvm_lib import SVM, TSVM
from tsvm_lib.solvers import formulations
from tsvm_lib.solvers.formulations import dual, general_dual, primal


def test_two_points_have_their_bisector_between_them():
    X, y = np.array([[1.0], [3.0]]), np.array([-1.0, 1.0])
    w, b, multipliers = primal(X, y, C=10)
    alpha, dual_b = dual(X @ X.T, y, C=10)
    assert_allclose([*w, b, dual_b], [1, -2, -2], atol=1e-6)
    assert_allclose([*alpha, *multipliers], 0.5, atol=1e-6)


@pytest.mark.parametrize("C", [0.1, 5.0])
def test_primal_and_dual_give_libsvms_machine(C, blobs):
    X, classes = blobs(60)
    y, expected = 2.0 * classes - 1, SVC(C=C, kernel="linear", tol=1e-9).fit(X, classes)
    w, b, _ = primal(X, y, C)
    alpha, dual_b = dual(X @ X.T, y, C)
    assert_allclose([w, (alpha * y) @ X], [expected.coef_[0]] * 2, atol=1e-4)
    assert_allclose([b, dual_b], expected.intercept_[0], atol=1e-4)
    lo, hi = np.minimum(C * y, 0), np.maximum(C * y, 0)
    a = general_dual(X @ X.T, y, lo, hi, np.ones((60, 1)), np.zeros(1))
    assert_allclose(a, y * alpha, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("primal", SVM(kernel="linear", solver="cvxpy-primal")),
        ("dual", SVM(solver="cvxpy-dual")),
        ("dual", TSVM("progressive", "rbf", C=1, solver="cvxpy-dual")),
    ],
)
def test_the_estimators_run_them(name, model, toy, monkeypatch):
    def interrupt(*arguments, **keywords):
        raise LookupError

    monkeypatch.setattr(formulations, name, interrupt)
    with pytest.raises(LookupError):
        model.fit(*toy[:2])
