"""How many threads a fit takes, and what it leaves to BLAS."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import joblib
import pytest
from sklearn.model_selection import GridSearchCV
from threadpoolctl import ThreadpoolController, threadpool_limits

from tsvm_lib import SVM, SVR, TSVM
from tsvm_lib._support import blas
from tsvm_lib._support.threads import count_threads, each, threads


def blas_threads():
    return {library["num_threads"] for library in blas._controller().info()}


def in_new_thread(function):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function).result()


@pytest.fixture
def two_blas_threads():
    """Set from a thread that then ends: an open `threadpool_limits` would bar all other threads."""
    with threadpool_limits(None):  # gives up any claim that this thread has
        pass
    limit = in_new_thread(lambda: threadpool_limits(2, "blas"))
    if blas_threads() != {2}:
        pytest.skip("this BLAS has no limit for the whole process")
    yield
    in_new_thread(limit.restore_original_limits)


class LimitForEachThread(threading.local):
    """As MKL has."""

    num_threads = 2

    def set_num_threads(self, count):
        self.num_threads = count

    def info(self, **_):
        return {"num_threads": self.num_threads}


def use_libraries(monkeypatch, libraries):
    controller = ThreadpoolController().select(user_api=[])
    controller.lib_controllers = libraries
    monkeypatch.setattr(blas, "_controller", lambda: controller)


@pytest.fixture(params=["process", "thread"])
def either_kind_of_blas(request, monkeypatch):
    if request.param == "process":
        request.getfixturevalue("two_blas_threads")
    else:
        use_libraries(monkeypatch, [LimitForEachThread()])
    monkeypatch.setattr("tsvm_lib._support.threads.cpu_count", lambda: 4)


def test_a_search_on_joblibs_threads_gives_blas_its_threads_back(two_blas_threads, blobs):
    with joblib.parallel_config(backend="threading"):
        GridSearchCV(SVM(), {"C": [0.1, 1, 10]}, n_jobs=2).fit(*blobs(300))
    assert blas_threads() == {2}


@pytest.mark.parametrize("first_to_end", [0, 1])
def test_overlapping_blocks_may_end_in_either_order(either_kind_of_blas, first_to_end):
    with ThreadPoolExecutor(1) as a, ThreadPoolExecutor(1) as b:
        blocks = [(a, ExitStack()), (b, ExitStack())]
        for thread, stack in blocks:
            thread.submit(stack.enter_context, threads(None)).result()
            assert thread.submit(count_threads, None).result() == 2
        for thread, stack in (blocks[first_to_end], blocks[1 - first_to_end]):
            assert thread.submit(blas_threads).result() == {1}
            thread.submit(stack.close).result()
        assert a.submit(blas_threads).result() == b.submit(blas_threads).result() == {2}


def test_blas_has_one_thread_in_every_helper_and_after_a_nested_block(either_kind_of_blas):
    both_at_work = threading.Barrier(2, timeout=60)

    def piece(_):
        both_at_work.wait()
        return blas_threads()

    with threads(2):
        with threads(1):
            pass
        assert each(piece, range(2)) == [{1}, {1}]
    assert blas_threads() == {2}


def test_after_a_fit_another_thread_can_still_limit_blas(two_blas_threads, blobs):
    def limited():
        with threadpool_limits(1, "blas"):
            return blas_threads()

    SVM().fit(*blobs(30))
    assert in_new_thread(limited) == {1}


@pytest.mark.parametrize("estimator", [SVM, SVR, TSVM])
def test_zero_jobs_are_refused(estimator, blobs):
    with pytest.raises(ValueError, match="n_jobs"):
        estimator(n_jobs=0).fit(*blobs(30))


@pytest.mark.parametrize(("n_jobs", "expected"), [(3, 3), (64, 8), (-1, 8), (-2, 7), (-20, 1)])
def test_jobs_are_counted_as_in_joblib(monkeypatch, n_jobs, expected):
    monkeypatch.setattr("tsvm_lib._support.threads.cpu_count", lambda: 8)
    assert count_threads(n_jobs) == expected


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_only_the_cores_that_the_process_may_use_count():
    def on_one_core():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # binds this thread alone
        return [count_threads(n_jobs) for n_jobs in (-1, 2, None)]

    assert in_new_thread(on_one_core) == [1, 1, 1]


@pytest.mark.parametrize(
    ("openmp", "accelerate", "expected"),
    [("1", "", 1), ("3,2", "", 3), ("4", "2", 2), ("", "", 8), ("0", "many", 8), ("99", "", 8)],
)
def test_with_no_blas_in_sight_the_environment_decides(monkeypatch, openmp, accelerate, expected):
    use_libraries(monkeypatch, [])
    monkeypatch.setattr("tsvm_lib._support.threads.cpu_count", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", openmp)
    monkeypatch.setenv("VECLIB_MAXIMUM_THREADS", accelerate)
    assert count_threads(None) == expected
