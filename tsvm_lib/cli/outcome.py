"""One run of one notebook, as the files that it leaves. `run` and `sweep` both store these."""

import hashlib
import json
import platform
import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from papermill.translators import PythonTranslator

import tsvm_lib
from tsvm_lib.cli.catalog import Notebook, plain
from tsvm_lib.cli.execute import execute
from tsvm_lib.cli.files import json_bytes, read_files, text_bytes
from tsvm_lib.cli.html import MATHJAX, to_html
from tsvm_lib.cli.own_files import OwnFiles, watch

RECORD = "run.json"
_RECORDED = "numpy scipy pandas scikit-learn numba cvxpy clarabel matplotlib seaborn papermill"


@dataclass(frozen=True)
class Outcome:
    """Files by relative path. A run that failed has only NAME.failed.ipynb, at most."""

    files: dict[str, bytes]
    error: str | None = None
    own_files: dict[str, str] = field(default_factory=dict)  # a digest of each that it read


def perform(
    notebook: Notebook,
    values: Mapping[str, Any],
    *,
    cwd: Path,
    modules: Path,
    tables_shown_as: Path,
    mathjax: str = MATHJAX,
    ignored: Iterable[Path] = (),
    threads: int | None = None,
    progress: str | None = None,
) -> Outcome:
    """Execute it, and return NAME.ipynb, NAME.html, NAME/*.csv and NAME/run.json.

    Tables go to a scratch folder, so that a failure replaces nothing. The saved notebook
    gives `tables_shown_as` for its `output_dir` instead: the place where they end up.
    The notebook can import from the folder `modules`. The record lists the user's files that it
    read, except in the folders `ignored`.
    """
    name, started, clock = notebook.name, datetime.now(UTC), time.monotonic()
    parameters = notebook.defaults | dict(values)
    paths = {key: cwd / value for key, value in values.items() if isinstance(value, Path)}
    inputs = {key: digest(path.read_bytes()) for key, path in paths.items()}
    with tempfile.TemporaryDirectory(prefix="tsvm-") as scratch:
        output = Path(scratch, "tables")
        output.mkdir()
        done = execute(
            notebook.node,
            notebook.arguments(values, output),
            cwd=cwd,
            threads=threads,
            progress=progress,
            launcher=watch(Path(scratch), modules, parameters.values(), ignored),
        )
        tables = read_files(output)
        own_files = OwnFiles(modules).read_by_kernel(Path(scratch))
    _show_arguments(done.notebook, notebook.arguments(values, tables_shown_as))
    executed = text_bytes(nbformat.writes(done.notebook))
    if done.error:
        return Outcome({f"{name}.failed.ipynb": executed}, done.error)
    record = {
        "notebook": name,
        "notebook_sha256": notebook_digest(notebook),
        "parameters": plain(parameters),
        "input_sha256": inputs,
        "own_files_sha256": own_files,
        "tables": list(tables),
        "versions": {"tsvm_lib": tsvm_lib.__version__, "python": platform.python_version()}
        | versions([*_RECORDED.split(), *notebook.requires]),
        "platform": platform.platform(),
        "started": started.isoformat(timespec="seconds"),
        "seconds": round(time.monotonic() - clock, 1),
    }
    files = {f"{name}/{table}": content for table, content in tables.items()}
    files[f"{name}.ipynb"] = executed
    files[f"{name}.html"] = text_bytes(to_html(done.notebook, name, mathjax))
    files[f"{name}/{RECORD}"] = json_bytes(record)  # last, so that it marks a complete run
    return Outcome(files, own_files=own_files)


def recorded_tables(stem: Path) -> list[Path] | None:
    """The tables that the record in `stem` lists, or None if it is missing or damaged."""
    try:
        names = [Path(name) for name in json.loads((stem / RECORD).read_bytes())["tables"]]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
    return [stem / name for name in names if ".." not in name.parts and not name.is_absolute()]


def recorded_own_files(stem: Path) -> dict[str, str] | None:
    """The digests that the record in `stem` lists, or None if it is missing or damaged."""
    try:
        return dict(json.loads((stem / RECORD).read_bytes()).get("own_files_sha256", {}))
    except (FileNotFoundError, ValueError, AttributeError, TypeError):
        return None


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def notebook_digest(notebook: Notebook) -> str:
    """Covers the text and the code, but not the saved outputs."""
    return digest(json_bytes({"cells": [(c.cell_type, c.source) for c in notebook.node.cells]}))


def versions(packages: Iterable[str]) -> dict[str, str]:
    found = {}
    for package in packages:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def _show_arguments(executed: NotebookNode, arguments: dict[str, Any]) -> None:
    """Take the scratch folder's name out of what papermill wrote."""
    executed.metadata["papermill"] = {"parameters": json.loads(json_bytes(arguments))}
    for cell in executed.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.source = PythonTranslator.codify(arguments)
