"""Large inputs in bounded memory, with progress, and a way to stop."""

import signal
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel

from tsvm_lib import SVM, SVR, TSVM


def peak_megabytes(work):
    work()  # compiling and importing are not the fit's memory
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def hidden(y, n_labels):
    return np.where(np.arange(len(y)) < n_labels, y, np.nan)


@pytest.mark.parametrize("model", [SVM(), SVR(epsilon=0.4)], ids=repr)
def test_memory_is_bounded_by_the_cache(model, blobs):
    X, y = blobs(8000, gap=2)  # the whole matrix would take 244 MB even in float32
    model.set_params(cache_size=10, n_jobs=1)
    assert peak_megabytes(lambda: model.fit(X, y)) < 30


@pytest.mark.parametrize("name", ["progressive", "switching", "cccp"])
def test_a_transductive_fit_is_bounded_by_the_cache(name, blobs):
    X, y = blobs(6000, gap=3)
    model = TSVM(method=name, kernel="rbf", cache_size=10, n_rounds=2, rank=None, n_jobs=1)
    assert peak_megabytes(lambda: model.fit(X, hidden(y, 20))) < 30


def test_prediction_works_in_blocks(blobs):
    model, (new, _) = SVM(n_jobs=1).fit(*blobs(1000, gap=0.1)), blobs(50_000)
    assert len(model.support_) * len(new) * 8 > 300 * 2**20
    assert peak_megabytes(lambda: model.predict(new)) < 20


def test_sparse_text_never_goes_dense(method):
    rng, n, d, length = np.random.default_rng(0), 4000, 50_000, 30  # 1.5 GB if dense
    y = np.arange(n) % 2
    words = rng.integers(d, size=(n, length))
    words[:, :10] = rng.integers(50, size=(n, 10)) + 50 * y[:, None]
    rows = np.arange(n).repeat(length)
    X = sparse.csr_array((np.full(n * length, length**-0.5), (rows, words.ravel())), (n, d))
    model = TSVM(method=method, kernel="linear", n_rounds=3)
    assert peak_megabytes(lambda: model.fit(X, hidden(y, 100))) < 60
    assert model.rank_ is None
    assert np.mean(model.transduction_ == y) > 0.99


@pytest.mark.parametrize("name", ["switching", "cccp"])
def test_a_large_pool_gets_a_low_rank_kernel_and_says_so(name, blobs):
    X, y = blobs(21_000, d=2, gap=3)
    model = TSVM(method=name, kernel="rbf", n_rounds=3).fit(X, hidden(y, 20))
    assert 0 < model.rank_ <= 512
    assert np.mean(model.transduction_ == y) > 0.99


def test_the_user_can_choose_the_rank(method, blobs):
    X, y = blobs(600, gap=2)
    exact, low = (
        TSVM(method=method, kernel="rbf", rank=r).fit(X, hidden(y, 20)) for r in (None, 80)
    )
    assert (exact.rank_, low.rank_) == (None, 80)
    assert np.mean(exact.transduction_ == low.transduction_) > 0.98


@pytest.mark.parametrize("estimator", [SVM, SVR, TSVM])
def test_a_progress_bar_only_on_request(estimator, toy, capsys):
    X, truth, y = toy
    y = np.where(y < 0, np.nan, y) if estimator is TSVM else truth
    estimator().fit(X, y)
    assert capsys.readouterr() == ("", "")
    estimator(verbose=True).fit(X, y)
    assert f"{estimator.__name__}: 100%" in capsys.readouterr().err


@pytest.mark.parametrize("estimator", [SVM, TSVM])
def test_ctrl_c_stops_a_fit_and_the_next_fit_works(estimator, blobs, toy):
    X, y = blobs(3000)
    calls = []

    def interrupting_kernel(A, B):
        calls.append(len(A))
        if len(calls) == 3:
            signal.raise_signal(signal.SIGINT)
        return rbf_kernel(A, B)

    model = estimator(kernel=interrupting_kernel)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y)
    assert len(calls) == 3
    X, y, _ = toy
    assert model.fit(X, y).score(X, y) == 1.0
