"""Threads over fixed pieces of work, so that no result depends on how many threads there are."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from math import ceil
from typing import Any

from joblib import cpu_count

from tsvm_lib._support import blas

# Counting the cores reads files, so it waits until there is work to share.
_n_threads: ContextVar[Callable[[], int]] = ContextVar("n_threads", default=lambda: 1)


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child inherits the parent's pool without its threads."""
    return ThreadPoolExecutor(cpu_count())


def count_threads(n_jobs: int | None) -> int:
    """None is as many as BLAS may use, -1 every core that we may use, and -2 all but one."""
    if n_jobs is None:
        n_jobs = blas.allowed_threads() or -1
    # joblib's `effective_n_jobs` counts processes, so inside its own workers it warns and says 1.
    cores = cpu_count()
    return min(n_jobs, cores) if n_jobs > 0 else max(1, cores + 1 + n_jobs)


@contextmanager
def threads(n_jobs: int | None) -> Iterator[None]:
    """Let `each` use `n_jobs` threads, in place of BLAS's own."""
    if n_jobs == 0:
        raise ValueError("n_jobs=0 has no meaning. Use 1 for one thread, or -1 for every core.")
    token = _n_threads.set(cache(partial(count_threads, n_jobs)))
    try:
        with blas.single_threaded():
            yield
    finally:
        _n_threads.reset(token)


def spans(length: int, max_length: int) -> list[slice]:
    """Cut range(length) into equal slices of at most `max_length`."""
    count = ceil(length / max(max_length, 1))
    return [slice(length * k // count, length * (k + 1) // count) for k in range(count)]


def each(function: Callable[[Any], Any], pieces: Iterable[Any], serial: bool = False) -> list[Any]:
    """Like `map`, on the threads of the enclosing `threads` block."""
    queue = deque(enumerate(pieces))
    n_helpers = 0 if serial or len(queue) < 2 else min(_n_threads.get()(), len(queue)) - 1
    if n_helpers <= 0:
        return [function(piece) for _, piece in queue]
    results = [None] * len(queue)

    def work() -> None:
        while True:
            try:
                position, piece = queue.popleft()
            except IndexError:
                return
            results[position] = function(piece)

    def help_out() -> None:
        with blas.single_threaded():  # with MKL, each thread has a limit of its own
            work()

    helpers = [_pool(os.getpid()).submit(help_out) for _ in range(n_helpers)]
    token = _n_threads.set(lambda: 1)  # every thread is busy, so nested calls stay serial
    try:
        work()
    finally:
        _n_threads.reset(token)
        queue.clear()  # after Ctrl-C, the helpers finish only the piece in hand
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    return results
