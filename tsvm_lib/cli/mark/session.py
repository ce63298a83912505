"""A submission running in a kernel of its own. The checks stay outside, and call into it."""

import ast
import json
import pickle
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty
from subprocess import DEVNULL
from typing import Any

from jupyter_client.utils import run_sync

from tsvm_lib.cli.execute import KERNEL_TIMEOUT, OwnKernel, kernel_config
from tsvm_lib.coursework.calls import MAX_HINT_LENGTH, Reply

INTERRUPT_SECONDS = 3  # for interrupted code to stop, before its kernel is killed
MAX_STOPS = 10  # cells that hang or crash, after which the rest are left out
# The sheet's own calls of `check` would only run each answer, and each hang, a second time.
_PREPARE = "import tsvm_lib.coursework; tsvm_lib.coursework.check = lambda *_, **__: None"
_SERVE = "__import__('tsvm_lib.coursework.calls').coursework.calls.serve"


class Stopped(Exception):
    """Code ran out of time, or took its kernel down."""


class Session:
    """Runs the cells once, and again without the culprit whenever the kernel is lost."""

    def __init__(self, cells: dict[int, str], seed: int, timeout: float) -> None:
        self.cells, self.seed, self.timeout = dict(cells), seed, timeout
        self.problems: dict[int, str] = {}  # by cell number
        self._stops = 0
        self._manager: Any = None

    def load(self) -> None:
        while self._manager is None:
            self._start()
            for number in list(self.cells):
                if self._manager and number in self.cells:
                    self._run_cell(number)

    def call(self, name: str, arguments: tuple[Any, ...]) -> Reply:
        expression = f"{_SERVE}(globals(), {name!r}, {pickle.dumps(arguments)!r})"
        try:
            content = self._execute("", time.monotonic() + self.timeout, {"reply": expression})
            text = content["user_expressions"]["reply"]["data"]["text/plain"]
            return dict(json.loads(ast.literal_eval(text)))
        except Stopped as reason:
            return {"hint": f"The answer {reason}."}
        except (KeyError, TypeError, ValueError, SyntaxError):
            return {"hint": "The answer could not be read from the notebook."}

    def close(self) -> None:
        if self._manager:
            manager, self._manager = self._manager, None
            self._client.stop_channels()
            run_sync(manager.shutdown_kernel)(now=True)
            self._scratch.cleanup()

    def _start(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="tsvm-", ignore_cleanup_errors=True)
        work = Path(self._scratch.name, "work")
        work.mkdir()
        manager = OwnKernel(config=kernel_config(work.parent, threads=1))
        run_sync(manager.start_kernel)(cwd=str(work), stdout=DEVNULL, stderr=DEVNULL)
        self._manager, self._client = manager, manager.blocking_client()
        # Nobody subscribes to the kernel's output, so a flood of it is dropped at the source.
        self._client.start_channels(iopub=False, stdin=False, hb=False, control=False)
        try:
            self._execute(_PREPARE, time.monotonic() + KERNEL_TIMEOUT)
        except Stopped:
            raise OSError("A kernel could not be started, so nothing can be marked.") from None

    def _run_cell(self, number: int) -> None:
        deadline = time.monotonic() + self.timeout
        try:
            self._execute(f"seed = {self.seed}", deadline)  # whatever the last cell made of it
            content = self._execute(self.cells[number], deadline)
            if content["status"] == "error":
                error = f"raised {content['ename']}: {content['evalue']}"
                self.problems[number] = error[:MAX_HINT_LENGTH]
        except Stopped as reason:
            self.problems[number] = str(reason)
            del self.cells[number]
            self._stops += 1
            if self._stops >= MAX_STOPS:
                self.problems[number] += ", and later cells were left out"
                self.cells = {n: cell for n, cell in self.cells.items() if n < number}

    def _execute(self, code: str, deadline: float, expressions: dict | None = None) -> dict:
        self._client.execute(
            code, silent=True, user_expressions=expressions, allow_stdin=False, stop_on_error=False
        )
        content = self._wait(deadline)
        if content and not _asks_to_exit(content):
            return content
        if content or not self._alive():
            self.close()
            raise Stopped("crashed or ended its kernel")
        # An interrupt keeps all that is defined so far. Only code that ignores it is killed.
        run_sync(self._manager.interrupt_kernel)()
        if not self._wait(time.monotonic() + INTERRUPT_SECONDS):
            self.close()
        raise Stopped(f"did not finish in {self.timeout:g} s")

    def _wait(self, deadline: float) -> dict | None:
        while time.monotonic() < deadline and self._alive():
            with suppress(Empty):
                return self._client.get_shell_msg(timeout=0.1)["content"]
        return None

    def _alive(self) -> bool:
        return run_sync(self._manager.is_alive)()


def _asks_to_exit(reply: dict) -> bool:
    return any(payload.get("source") == "ask_exit" for payload in reply.get("payload", []))
