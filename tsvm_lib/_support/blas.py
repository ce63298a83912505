"""Hold BLAS at one thread while ours are at work, and give it its threads back afterwards.

Some BLAS libraries have one limit for the whole process, and others have one for each thread.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import LibController, ThreadpoolController

ThreadCounts = dict[LibController, int]

_lock = threading.Lock()
_to_restore: dict[int, ThreadCounts] = {}  # for each thread that is inside `single_threaded`


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def allowed_threads() -> int | None:
    """How many threads BLAS may use when we do not hold it. None if no limit is known."""
    with _lock:
        counts = {library: library.num_threads for library in _controller().lib_controllers}
        for before in _to_restore.values():
            counts |= before
    if counts:
        return min(counts.values())
    # Apple's Accelerate cannot be asked. OpenMP's variable may be a list, outermost level first.
    names = ("VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS")
    texts = [os.environ.get(name, "").partition(",")[0].strip() for name in names]
    return min((int(text) for text in texts if text.isdecimal() and int(text) > 0), default=None)


@contextmanager
def single_threaded() -> Iterator[None]:
    """Blocks may be nested, and those of different threads may end in any order."""
    thread = threading.get_ident()
    if thread in _to_restore:
        yield
        return
    with _lock:
        _to_restore[thread] = _limit_to_one_thread()
    try:
        yield
    finally:
        with _lock:
            for library, count in _to_restore.pop(thread).items():
                # A thread that had nothing to change shares our limit, and still needs it.
                sharing = [other for other in _to_restore.values() if library not in other]
                if sharing:
                    sharing[0][library] = count
                else:
                    _set_threads(library, count)


def _limit_to_one_thread() -> ThreadCounts:
    """Return the earlier counts of the libraries that this changed."""
    before = {}
    for library in _controller().lib_controllers:
        if (count := library.num_threads) > 1:
            _set_threads(library, 1)
            if library.num_threads == 1:  # not so under another thread's `threadpool_limits`
                before[library] = count
    return before


def _set_threads(library: LibController, count: int) -> None:
    library.set_num_threads(count)
    # threadpoolctl now lets no other thread change OpenBLAS until this one leaves a `with` block.
    with _controller().limit(limits=None):
        pass
