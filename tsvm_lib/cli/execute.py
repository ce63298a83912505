"""Execute one notebook through papermill, on this interpreter."""

import logging
import os
import signal
import sys
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from queue import Empty, SimpleQueue
from subprocess import Popen
from threading import Thread, current_thread
from typing import Any
from weakref import WeakSet

import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode
from traitlets import Dict, List
from traitlets.config import Config

from tsvm_lib.cli.own_files import python_path

KERNEL_TIMEOUT = 300  # seconds for a kernel on a busy machine to start, or to deliver output
MAX_SOCKET_FOLDER_BYTES = 88  # macOS allows 103 bytes, with the socket's own name
# At shutdown, the kernel's event loop may still write to a socket that is closed, and log that.
QUIET_EVENT_LOOP = {"loggers": {"tornado": {"level": "CRITICAL"}}}
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)


@dataclass(frozen=True)
class Execution:
    """An executed notebook and, if it failed, one line on where and why."""

    notebook: NotebookNode
    error: str | None


class OwnKernel(AsyncKernelManager):
    """Runs this interpreter, even where a user-level kernel has taken the name python3."""

    started: WeakSet["OwnKernel"] = WeakSet()
    environment = Dict().tag(config=True)
    launcher = List(["-m", "ipykernel_launcher"]).tag(config=True)

    @cached_property
    def kernel_spec(self) -> KernelSpec:
        OwnKernel.started.add(self)
        argv = [sys.executable, *self.launcher, "-f", "{connection_file}"]
        argv.append("--log-level=CRITICAL")  # or the interrupt at shutdown is logged as an error
        argv.append(f"--IPKernelApp.logging_config={QUIET_EVENT_LOOP}")
        argv.append("--HistoryManager.enabled=False")  # the user's own history is left alone
        return KernelSpec(argv=argv, env=self.environment, language="python")


# It warns of parameters that only its own reader misses, and repeats errors that we report.
logging.getLogger("papermill").setLevel(logging.CRITICAL)


def execute(
    notebook: NotebookNode,
    parameters: Mapping[str, Any],
    *,
    cwd: Path,
    threads: int | None = None,
    progress: str | None = None,
    launcher: Sequence[str] = (),
) -> Execution:
    """Run a copy of `notebook` in `cwd`, with at most `threads` threads for its numerics.

    `progress` labels a progress bar, and `launcher` replaces `-m ipykernel_launcher`.
    Parameters are not checked here: see `Notebook.check`.
    """
    # No file is named to papermill: it would change the whole process's folder to write it, and
    # write it twice a cell. It raises without returning its copy, so nbclient's hook keeps that.
    copies, failure = [deepcopy(notebook)], None
    with tempfile.TemporaryDirectory(prefix="tsvm-") as scratch:
        try:
            papermill.execute_notebook(
                notebook,
                None,
                dict(parameters),
                kernel_name="python3",
                language="python",
                progress_bar={"desc": progress, "leave": False} if progress else False,
                start_timeout=KERNEL_TIMEOUT,
                iopub_timeout=KERNEL_TIMEOUT,
                on_notebook_start=lambda notebook: copies.append(notebook),
                # papermill's own `cwd` would move the whole process, other threads included.
                resources={"metadata": {"path": str(cwd)}},
                kernel_manager_class=OwnKernel,
                config=kernel_config(Path(scratch), threads, launcher),
            )
        except papermill.PapermillExecutionError as error:
            failure = f"cell In [{error.exec_count}]: {one_line(error.ename, error.evalue)}"
        except (RuntimeError, TimeoutError) as error:  # the kernel died, or never answered
            failure = one_line(_last_started(copies[-1]), error)
    copies[-1].metadata.pop("papermill", None)  # it holds the whole input notebook
    return Execution(_without_widgets(copies[-1]), failure)


def one_line(what: str, why: object) -> str:
    return " ".join(f"{what}: {why}".split())


@contextmanager
def kernel_pool(size: int) -> Iterator[ThreadPoolExecutor]:
    """Threads to call `execute` in. Leaving early, as on Ctrl-C, kills their kernels.

    In the main thread, Ctrl-C would land in nbclient's event loop and wait on a busy kernel.
    """
    workers: list[Thread] = []  # the pool loses track of one whose start Ctrl-C interrupts
    pool = ThreadPoolExecutor(size, initializer=lambda: workers.append(current_thread()))

    def close() -> None:
        pool.shutdown(cancel_futures=True)
        for worker in workers:
            worker.join()

    try:
        yield pool
    finally:
        closing = Thread(target=close)
        closing.start()
        while closing.is_alive():  # repeated, since a kernel may only now be starting
            for manager in list(OwnKernel.started):
                if process := getattr(manager.provisioner, "process", None):
                    _kill(process)
            closing.join(0.2)


def as_they_finish(futures: Collection[Future]) -> Iterator[Future]:
    """Like `as_completed`, whose endless wait sleeps through a Ctrl-C that comes as it begins."""
    finished: SimpleQueue[Future] = SimpleQueue()
    for future in futures:
        future.add_done_callback(finished.put)
    n_waiting = len(futures)
    while n_waiting:
        with suppress(Empty):
            yield finished.get(timeout=0.2)
            n_waiting -= 1


def _kill(kernel: Popen) -> None:
    """End a kernel, and with it the processes that it started."""
    if sys.platform == "win32":
        kernel.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):  # it has ended; macOS says the latter
            os.killpg(kernel.pid, signal.SIGKILL)


def kernel_config(scratch: Path, threads: int | None, launcher: Sequence[str] = ()) -> Config:
    """Settings for an `OwnKernel` that keeps its connection files in `scratch`."""
    config = Config()
    # An inherited MPLBACKEND, such as Agg, would leave the notebook without its figures.
    environment = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    environment["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # or older kernels warn of their debugger
    if threads:
        environment |= dict.fromkeys(THREAD_VARIABLES, str(threads))
    if entries := python_path():
        environment["PYTHONPATH"] = os.pathsep.join(entries)
    if launcher:
        config.OwnKernel.launcher = list(launcher)
    config.OwnKernel.environment = environment
    config.OwnKernel.connection_file = str(scratch / "kernel.json")
    # Kernels that start together can race for a TCP port, but a socket's path must be short.
    if os.name == "posix" and len(bytes(scratch)) <= MAX_SOCKET_FOLDER_BYTES:
        config.OwnKernel.transport = "ipc"
    return config


def _last_started(notebook: NotebookNode) -> str:
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    started = sum(bool(cell.metadata.get("papermill", {}).get("start_time")) for cell in code)
    return f"cell In [{started}]" if started else "before the first cell"


def _without_widgets(notebook: NotebookNode) -> NotebookNode:
    """Live controls need a kernel; saved, they show only as an error message."""
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [out for out in cell.outputs if WIDGET_VIEW not in out.get("data", {})]
    return notebook
