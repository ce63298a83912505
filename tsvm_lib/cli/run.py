"""`tsvm run`: execute notebooks and keep what they produce."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from filelock import FileLock
from joblib import cpu_count

from tsvm_lib.cli.catalog import OUTPUT_DIR, Notebook, find_notebook, shipped_notebooks
from tsvm_lib.cli.execute import as_they_finish, kernel_pool
from tsvm_lib.cli.files import save_files
from tsvm_lib.cli.html import copy_mathjax
from tsvm_lib.cli.outcome import RECORD, Outcome, perform, recorded_tables
from tsvm_lib.cli.parameters import suggestion

MAX_USUAL_JOBS = 4  # a chapter can take a gigabyte or two


@dataclass
class Step:
    """A notebook with its checked parameter values, or with the reason to skip it."""

    notebook: Notebook
    values: dict[str, Any] = field(default_factory=dict)
    skip: str | None = None


def run(args: Namespace) -> int:
    given = args.parameters + ([("preset", args.preset)] if args.preset else [])
    steps = plan(args.notebooks, given)
    n_jobs = _number_of_jobs(args.jobs, steps)
    _check_targets([step.notebook for step in steps], args.out)
    args.out.mkdir(parents=True, exist_ok=True)
    with FileLock(args.out / ".lock"):
        copy_mathjax(args.out)
    finished = failed = 0
    all_in_place = True
    with kernel_pool(n_jobs) as pool:
        for step, label, outcome in _outcomes(pool, steps, args.out, n_jobs):
            with FileLock(args.out / ".lock"):
                folder = _store(outcome, step.notebook.name, args.out)
            all_in_place = all_in_place and folder == args.out
            stem = folder / step.notebook.name
            if outcome.error:
                failed += 1
                _say(f"{label}: failed at {outcome.error}", sys.stderr)
                _say(f"    The traceback is in {stem}.failed.ipynb", sys.stderr)
            else:
                finished += 1
                _say(f"{label}: done, {stem}.html")
    print(f"{finished} done, {failed} failed, {len(steps) - finished - failed} skipped")
    if not all_in_place:
        return 2
    return 1 if failed else 0


def plan(names: Sequence[str], given: Sequence[tuple[str, str]]) -> list[Step]:
    """Check everything, before anything runs.

    A parameter goes to the notebooks that have it. With no notebook named, those that do not
    admit its value are skipped, as the multiclass notebook is for a two-class `dataset`.
    """
    found = [find_notebook(name, Path.cwd()) for name in names]
    if not names:
        found = [Notebook.read(path) for path in shipped_notebooks()]
    notebooks = {notebook.path: notebook for notebook in found}  # one that is named twice runs once
    if not notebooks:
        raise ValueError("this installation has no notebooks: give the path of one")
    steps = [Step(notebook, skip=notebook.missing()) for notebook in notebooks.values()]
    for name, text in given:
        if len({other for key, other in given if key == name}) > 1:
            raise ValueError(f"{name} is given two values; `tsvm sweep` runs several")
        takers = [s for s in steps if name in s.notebook.parameters or name == OUTPUT_DIR]
        if not takers:
            known = sorted({key for step in steps for key in step.notebook.defaults})
            raise ValueError(f"unknown parameter {name!r}. {suggestion(name, known)}")
        refusals = []
        for step in takers:
            try:
                step.values[name] = step.notebook.check(name, text, Path.cwd())
            except ValueError as error:
                if names or name == OUTPUT_DIR:
                    raise
                refusals.append(error)
                step.skip = f"it does not take {name} {text!r}"
        if len(refusals) == len(takers):
            valid = [c for step in takers for c in step.notebook.parameters[name].choices]
            if not valid:
                raise refusals[0]
            raise ValueError(f"no notebook takes {name} {text!r}. {suggestion(text, valid)}")
    return steps


def _check_targets(notebooks: Sequence[Notebook], out: Path) -> None:
    """A run replaces the results of an earlier run, and nothing else."""
    for notebook in notebooks:
        name, target = notebook.name, out / f"{notebook.name}.ipynb"
        if sum(other.name == name for other in notebooks) > 1:
            raise ValueError(f"two notebooks are named {name}: run them into separate folders")
        if target.exists() and (
            target.samefile(notebook.path) or not (out / name / RECORD).exists()
        ):
            raise ValueError(f"the run would overwrite {target}: choose another folder with --out")


def _number_of_jobs(asked: int | None, steps: Sequence[Step]) -> int:
    """The chapters run side by side. Users' own notebooks may need each other's results."""
    if asked is not None and asked < 1:
        raise ValueError("--jobs must be at least 1")
    notebooks = [step.notebook for step in steps if not step.skip]
    chapters = {path.stem for path in shipped_notebooks()}
    are_chapters = all(notebook.name in chapters for notebook in notebooks)
    usual = min(cpu_count(), MAX_USUAL_JOBS) if are_chapters else 1
    return max(min(asked or usual, len(notebooks)), 1)


def _outcomes(
    pool: Executor, steps: Sequence[Step], out: Path, n_jobs: int
) -> Iterator[tuple[Step, str, Outcome]]:
    """As the notebooks finish. With one job, none starts until the last one's files are stored."""
    started = {}
    for number, step in enumerate(steps, 1):
        label = f"[{number}/{len(steps)}] {step.notebook.name}"
        if step.skip:
            _say(f"{label}: skipped: {step.skip}")
        else:
            started[pool.submit(_perform, step, out, label, n_jobs)] = step, label
        if n_jobs == 1 or number == len(steps):
            for future in as_they_finish(list(started)):
                yield *started.pop(future), future.result()


def _perform(step: Step, out: Path, label: str, n_jobs: int) -> Outcome:
    bar = n_jobs == 1 and sys.stderr.isatty()
    if not bar:
        _say(f"{label}: running")
    return perform(
        step.notebook,
        step.values,
        cwd=Path.cwd(),
        modules=step.notebook.path.parent,
        tables_shown_as=(out / step.notebook.name).absolute(),
        threads=max(cpu_count() // n_jobs, 1) if n_jobs > 1 else None,
        progress=label if bar else None,
    )


def _say(line: str, stream: TextIO | None = None) -> None:
    """In one write, so that two threads' lines do not mix."""
    print(f"{line}\n", end="", file=stream, flush=True)


def _store(outcome: Outcome, name: str, out: Path) -> Path:
    """Save the files, and remove what only an earlier run left. Return the files' folder."""
    earlier = {out / f"{name}.failed.ipynb"}
    if not outcome.error:
        earlier.update(recorded_tables(out / name) or [])
    folder = save_files(out, outcome.files, name)
    if folder == out:
        for stale in earlier - {out / file for file in outcome.files}:
            try:
                stale.unlink(missing_ok=True)
            except OSError as error:
                print(f"Could not remove the outdated {stale} ({error.strerror})", file=sys.stderr)
    return folder
