"""A sweep's runs, each complete in itself, so that any machine with the library can do it."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tsvm_lib
from tsvm_lib import resources
from tsvm_lib.cli.catalog import Notebook
from tsvm_lib.cli.files import json_bytes, write_files
from tsvm_lib.cli.html import MATHJAX
from tsvm_lib.cli.outcome import Outcome, digest, notebook_digest, perform, versions
from tsvm_lib.cli.own_files import LIBRARY
from tsvm_lib.cli.sweep.grid import Grid


@dataclass(frozen=True)
class Job:
    """`key` changes with anything that a result is known to depend on before it is run."""

    key: str
    notebook: Notebook
    values: dict[str, Any]
    shown: dict[str, str]
    inputs: list[str]  # the user's files that it reads, by their paths from its working folder
    installation: dict[str, str]

    def __str__(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.shown.items())


def plan_jobs(grid: Grid) -> tuple[list[Job], dict[str, bytes]]:
    """The jobs, and the users' files. These are read once, so later edits change nothing."""
    places, contents = {}, {}
    for axis in grid.axes.values():
        for path in (setting.value for setting in axis if isinstance(setting.value, Path)):
            content = path.read_bytes()
            # With the content's digest in the path, the key follows the content too.
            places[path] = Path("input", digest(content)[:16], path.name)
            contents[places[path].as_posix()] = content
    notebook, installed = grid.notebook, installation(grid.notebook)
    common = {"notebook": (notebook.name, notebook_digest(notebook)), "installation": installed}
    jobs = []
    for settings in grid.combinations():
        values = {
            name: places[s.value] if isinstance(s.value, Path) else s.value
            for name, s in settings.items()
        }
        identity = common | {"parameters": sorted((notebook.defaults | values).items())}
        shown = {name: setting.shown for name, setting in settings.items()}
        inputs = [value.as_posix() for value in values.values() if isinstance(value, Path)]
        key = digest(json_bytes(identity))[:16]
        jobs.append(Job(key, notebook, values, shown, inputs, installed))
    return jobs, contents


def installation(notebook: Notebook) -> dict[str, str]:
    """The library and data on this machine. In a clone, code changes while the version stays."""
    code = {
        path.relative_to(LIBRARY).as_posix(): path.read_text("utf-8")
        for path in LIBRARY.rglob("*.py")
        if path.relative_to(LIBRARY).parts[0] not in ("notebooks", "exercises")  # in wheels only
    }
    data = {path.name: digest(path.read_bytes()) for path in resources.DATA.glob("*.npz")}
    return {
        "version": tsvm_lib.__version__,
        "code": digest(json_bytes(dict(sorted(code.items())))),
        "data": digest(json_bytes(dict(sorted(data.items())))),
    } | versions(notebook.requires)


def do_job(
    job: Job, inputs: Mapping[str, bytes], modules: Mapping[str, bytes] | None = None
) -> Outcome:
    """Run in an empty folder. One thread a run keeps results apart from the number of jobs.

    On another machine, `modules` stand in for the notebook's folder.
    """
    here = installation(job.notebook)
    if different := [part for part, value in job.installation.items() if here.get(part) != value]:
        problem = f"tsvm_lib is not as it was where the sweep started ({', '.join(different)})"
        return Outcome({}, problem)
    with tempfile.TemporaryDirectory(prefix="tsvm-") as scratch:
        work, copies = Path(scratch, "work"), Path(scratch, "modules")
        work.mkdir()
        write_files(work, inputs)
        write_files(copies, modules or {})
        return perform(
            job.notebook,
            job.values,
            cwd=work,
            modules=job.notebook.path.parent if modules is None else copies,
            tables_shown_as=Path(job.notebook.name),
            mathjax=f"../../{MATHJAX}",
            ignored=[work],  # the key covers its inputs, and the run makes the rest
            threads=1,
        )
