"""Writes that lose nothing: not the old content if we are killed, nor the new if they fail."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

PROBE_BYTES = 1_000_000  # an empty file would still fit on a full disk
MAX_STEM = 50  # characters kept in a spare name, which must fit the usual 255 bytes


def check_writable(path: Path) -> None:
    """Refuse, before any work, an output that could not be written after it."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder: name a file")
    if path.exists() and not os.access(path, os.W_OK):  # a rename would replace it regardless
        raise ValueError(f"{path} is read-only: choose another name")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(PROBE_BYTES))
    except OSError as error:
        raise ValueError(f"Cannot write {path} in {folder}: {error.strerror}") from None


def save_file(path: Path, content: bytes) -> Path:
    """Write a result to `path`, or else under a new name, saying so. Return where it is."""
    try:
        write_file(path, content)
    except OSError as error:
        return _keep_elsewhere(
            error, path.parent, lambda folder: write_beside(folder / path.name, content, "new")
        )
    return path


def write_beside(path: Path, content: bytes, word: str) -> Path:
    """Write a file whose name is like `path`'s, has `word` in it, and was not taken."""
    handle, name = tempfile.mkstemp(path.suffix, f"{path.stem[:MAX_STEM]}-{word}-", path.parent)
    spare = path.with_name(Path(name).name)
    try:
        with writing(spare), open(handle, "wb") as file:
            file.write(content)
    except BaseException:
        spare.unlink()
        raise
    return spare


def save_files(folder: Path, files: Mapping[str, bytes], name: str) -> Path:
    """Write all of a result's files in `folder`, or else in a new one. Return where they are."""
    try:
        with _restored_on_error([folder / file for file in files]):
            write_files(folder, files)
    except OSError as error:
        return keep_files(error, folder, files, name)
    return folder


def keep_files(error: OSError, folder: Path, files: Mapping[str, bytes], name: str) -> Path:
    """After `error`, write the files in a new folder whose name starts with `name`, and say so."""

    def write_spare(parent: Path) -> Path:
        spare = parent / Path(tempfile.mkdtemp(prefix=f"{name[:MAX_STEM]}-new-", dir=parent)).name
        try:
            for file, content in files.items():
                (spare / file).parent.mkdir(parents=True, exist_ok=True)
                (spare / file).write_bytes(content)
        except BaseException:
            shutil.rmtree(spare)
            raise
        return spare

    return _keep_elsewhere(error, folder, write_spare)


def _keep_elsewhere(error: OSError, folder: Path, write_spare: Callable[[Path], Path]) -> Path:
    """Try the same folder, then the temporary one, which is often on another disk."""
    for parent in (folder, Path(tempfile.gettempdir())):
        try:
            spare = write_spare(parent)
        except OSError:
            continue
        problem = f"Could not write {error.filename} ({error.strerror})"
        print(f"{problem}. The new result is kept as {spare}", file=sys.stderr)
        return spare
    raise error


@contextmanager
def _restored_on_error(paths: list[Path]) -> Iterator[None]:
    """One file may refuse its rename after others had theirs, and two results must not mix."""
    before = {path: path.read_bytes() for path in paths if path.is_file()}
    try:
        yield
    except OSError:
        for path in paths:
            with suppress(OSError):  # it would hide the first error
                if path not in before:
                    path.unlink()
                elif path.read_bytes() != before[path]:
                    write_file(path, before[path])
        raise


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name `path` in an error. A full disk names no file, and other errors name a scratch one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


def write_file(path: Path, content: bytes) -> None:
    write_files(path.parent, {path.name: content})


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write all of them aside before renaming any, so that a full disk replaces nothing."""
    aside = {name: (folder / name).with_name(f".{uuid4().hex}.partial") for name in files}
    try:
        for name, partial in aside.items():
            partial.parent.mkdir(parents=True, exist_ok=True)
            with writing(folder / name), partial.open("wb") as file:
                with suppress(FileNotFoundError):  # a private file stays private
                    shutil.copymode(folder / name, partial)
                file.write(files[name])
                file.flush()
                os.fsync(file.fileno())
        for name, partial in aside.items():
            with writing(folder / name):
                partial.replace(folder / name)
    finally:
        for partial in aside.values():
            with suppress(OSError):  # it would hide the first error
                partial.unlink()


def read_files(folder: Path) -> dict[str, bytes]:
    """Every file under `folder`, by its path from there."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def text_bytes(text: str) -> bytes:
    """UTF-8. A file name that the locale could not decode is not valid Unicode, and is escaped."""
    return text.encode(errors="backslashreplace")


def json_bytes(record: Mapping[str, Any]) -> bytes:
    """Strict JSON, in which an infinite parameter such as C becomes the text "Infinity"."""
    finite = json.loads(json.dumps(record, default=str), parse_constant=str)
    return json.dumps(finite, indent=2).encode() + b"\n"
