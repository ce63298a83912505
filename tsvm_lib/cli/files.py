"""Writes that leave the old content or the new, whenever the process is killed."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name `path` in an error. A full disk names no file, and other errors name a scratch one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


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
