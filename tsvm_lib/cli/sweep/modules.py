"""The modules beside a notebook, to send to machines that do not have its folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from tsvm_lib.cli.catalog import Notebook


def modules_beside(notebook: Notebook) -> dict[str, bytes]:
    """Every module and package in its folder, by their paths from there."""
    folder = notebook.path.parent
    entries = {path.name: path for path in _visible(folder) if path.name != "tsvm_lib"}
    files = [path for path in entries.values() if path.suffix == ".py" and path.is_file()]
    for name, path in list(entries.items()):
        if os.path.isfile(path / "__init__.py"):
            files += _files_under(entries.pop(name))
    contents = {path: path.read_bytes() for path in files}

    # A folder without __init__.py can be imported too, but is usually something else.
    sources = [cell.source for cell in notebook.node.cells if cell.cell_type == "code"]
    sources += [contents[path].decode(errors="replace") for path in files if path.suffix == ".py"]
    while sources:
        for name in _imported_names(sources.pop()) & entries.keys():
            for path in _files_under(entries.pop(name)):
                if path.suffix == ".py":
                    contents[path] = path.read_bytes()
                    sources.append(contents[path].decode(errors="replace"))
    return {path.relative_to(folder).as_posix(): content for path, content in contents.items()}


def _imported_names(source: str) -> set[str]:
    """More than enough: every word on a line that speaks of importing."""
    lines = [line for line in source.splitlines() if "import" in line]
    return set(re.findall(r"\w+", " ".join(lines)))


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__pycache")))


def _files_under(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in _visible(path):
            yield from _files_under(child)
