"""A textbook fit stays small enough to read, and leaves the rest until it is asked for."""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import tsvm_lib
from tsvm_lib import SVM, TSVM

PACKAGE = Path(tsvm_lib.__file__).parent


def textbook(**changes):
    settings = {"method": "progressive", "kernel": "rbf", "C": 10, "solver": "cvxpy-dual"}
    return TSVM(**settings | changes)


def functions_entered(work):
    entered = set()
    sys.setprofile(lambda frame, event, _: entered.add(frame.f_code) if event == "call" else None)
    try:
        work()
    finally:
        sys.setprofile(None)
    ours = [code for code in entered if Path(code.co_filename).is_relative_to(PACKAGE)]
    return [code for code in ours if code.co_name.isidentifier()]


@pytest.fixture(params=[2, 3])
def data(request, blobs):
    X, y = blobs(60, n_classes=request.param, gap=1.5)
    return X + 100, np.where(np.arange(60) < 12, y, np.nan)


def test_it_enters_few_functions_in_few_files(data):
    model = textbook().fit(*data)  # the first fit also imports cvxpy
    functions = functions_entered(lambda: model.fit(*data))
    files = {Path(code.co_filename) for code in functions}
    lines = [line for file in files for line in file.read_text("utf-8").splitlines()]
    assert PACKAGE / "solvers/formulations.py" in files
    assert len(functions) <= 60
    assert len(files) <= 12
    assert sum(bool(line.strip()) for line in lines) <= 1200


@pytest.mark.parametrize("solver", ["cvxpy-dual", "smo"])
def test_nothing_is_tuned_or_compared_until_it_is_read(solver, data):
    model = textbook(solver=solver)
    names = {code.co_qualname for code in functions_entered(lambda: model.fit(*data))}
    assert not {"SVM.fit", "make_study"} & names
    names = {code.co_qualname for code in functions_entered(lambda: model.gain_)}
    assert {"SVM.fit", "make_study"} <= names
    assert model.baseline_.solver == solver


@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_it_gives_what_the_fast_fit_gives(kernel, layout, data):
    X, y = layout(data[0]), data[1]
    plain = textbook(kernel=kernel).fit(X, y)
    fast = textbook(kernel=kernel, solver="smo", tol=1e-6).fit(X, y)
    assert_allclose(plain.decision_function(X), fast.decision_function(X), atol=1e-3)
    assert_allclose(plain.label_distributions_, fast.label_distributions_, atol=1e-3)
    assert (plain.transduction_ == fast.transduction_).all()


@pytest.mark.parametrize("solver", ["cvxpy-dual", "smo"])
def test_what_is_read_later_belongs_to_the_fit(solver, data):
    X, y, weights = *data, np.ones(60)
    expected, rows = textbook(solver=solver).fit(X, y), X.copy()
    expected = expected.baseline_.decision_function(X), expected.predict_proba(X)
    model = textbook(solver=solver).fit(X, y, weights).set_params(C=0.01)
    X[:], y[:], weights[:] = 0, 0, 0
    model = pickle.loads(pickle.dumps(model))
    assert_allclose(model.baseline_.decision_function(rows), expected[0])
    assert_allclose(model.predict_proba(rows), expected[1])


@pytest.mark.parametrize("model", [SVM(), TSVM()])
def test_a_pickle_from_another_version_is_refused(model, toy, monkeypatch):
    saved = pickle.dumps(model.fit(*toy[:2]))
    monkeypatch.setattr(tsvm_lib, "__version__", "9.9")
    with pytest.raises(ValueError, match="saved by tsvm_lib .* and this is 9.9"):
        pickle.loads(saved)
