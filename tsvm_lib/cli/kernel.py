"""Start a kernel that imports from its notebook's folder, and logs which own files it reads.

This file runs as a script. Its first argument is the file that `own_files.watch` writes.
"""

import hashlib
import json
import os
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

CODE_SUFFIXES = (".py", ".so", ".pyd")
PACKAGE_FOLDERS = {"site-packages", "dist-packages"}


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _absolute(name: Any) -> Path:
    return Path(os.path.abspath(os.fsdecode(name)))


class Watch:
    """An audit hook, which Python calls before it opens any file.

    A file is the user's if it is code that is not installed, or lies in a watched folder. Each
    goes in the log as a line [path, digest], with a digest of null once the run itself writes it.
    """

    def __init__(self, log: str, watched: Iterable[str], ignored: Iterable[str]) -> None:
        self._log = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self._ignored = [Path(folder).resolve() for folder in ignored]
        self._temporary = Path(tempfile.gettempdir())
        self._folders: set[Path] = set()
        self._seen: set[Path] = set()
        for name in watched:
            path = _absolute(name)
            if os.path.isdir(path):
                self._watch_folder(path)
            else:
                self._note_read(path)  # now, since compiled code may open it without telling us

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):  # a number is open already
            name, _, flags = arguments
            path, caller = _absolute(name), sys._getframe().f_back
            if path.suffix == ".pyc" and caller and caller.f_code.co_name == "get_data":
                self._refuse_own_bytecode(path)
            elif flags & (os.O_WRONLY | os.O_RDWR):
                self._note_written(path)
            elif self._is_own(path):
                self._note_read(path)
        elif event == "os.rename":
            self._note_written(_absolute(arguments[1]))
        elif event == "import" and arguments[1]:  # only a compiled extension comes with its file
            path = _absolute(arguments[1])
            if self._is_own(path):
                self._note_read(path)

    def _refuse_own_bytecode(self, path: Path) -> None:
        """The import then reads the source. A .pyc misses an edit of the same size and second."""
        with suppress(ValueError):  # not made from a source file
            if self._is_own(Path(source_from_cache(str(path)))):
                raise FileNotFoundError(path)

    def _is_own(self, path: Path) -> bool:
        if PACKAGE_FOLDERS.intersection(path.parts) or "__pycache__" in path.parts:
            return False
        real = Path(os.path.realpath(path))
        if any(real.is_relative_to(folder) for folder in self._ignored):
            return False
        if path.suffix in CODE_SUFFIXES or path in self._seen:
            return True
        for folder in path.parents:
            if folder in self._folders:
                return True
            if folder.name.startswith("."):  # other programs' settings and caches
                break
        return False

    def _watch_folder(self, folder: Path) -> None:
        if not self._temporary.is_relative_to(folder):  # as "/" does, it would hold everything
            self._folders.add(folder)

    def _note_read(self, path: Path) -> None:
        if path in self._seen or not os.path.isfile(path):
            return
        self._seen.add(path)  # first, because reading it calls this hook again
        if path.suffix in CODE_SUFFIXES:
            self._watch_folder(path.parent)
        with suppress(OSError):  # the notebook is about to meet the same error
            self._record(path, file_digest(path))

    def _note_written(self, path: Path) -> None:
        if self._is_own(path):
            self._record(path, None)

    def _record(self, path: Path, digest: str | None) -> None:
        self._seen.add(path)
        os.write(self._log, json.dumps([str(path), digest]).encode() + b"\n")


def main() -> None:
    settings = json.loads(Path(sys.argv.pop(1)).read_bytes())
    if not sys.flags.safe_path:
        del sys.path[0]  # this script's folder, whose html.py would hide Python's
    from ipykernel.kernelapp import IPKernelApp

    app = IPKernelApp.instance()
    app.initialize()
    # Where Jupyter has it: after the standard library, before the current folder and the packages.
    later = [n for n, entry in enumerate(sys.path) if Path(entry).name in {"", *PACKAGE_FOLDERS}]
    sys.path.insert(min(later, default=len(sys.path)), settings["folder"])
    sys.addaudithook(Watch(settings["log"], sys.path + settings["named"], settings["ignored"]))
    app.start()


if __name__ == "__main__":
    main()
