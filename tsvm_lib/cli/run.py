"""`tsvm run`: execute notebooks and keep what they produce."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from tsvm_lib.cli.catalog import OUTPUT_DIR, Notebook, find_notebook, shipped_notebooks
from tsvm_lib.cli.execute import kernel_pool
from tsvm_lib.cli.files import save_files
from tsvm_lib.cli.html import copy_mathjax
from tsvm_lib.cli.outcome import RECORD, Outcome, perform, recorded_tables
from tsvm_lib.cli.parameters import suggestion


@dataclass
class Step:
    """A notebook with its checked parameter values, or with the reason to skip it."""

    notebook: Notebook
    values: dict[str, Any] = field(default_factory=dict)
    skip: str | None = None


def run(args: Namespace) -> int:
    given = args.parameters + ([("preset", args.preset)] if args.preset else [])
    steps = plan(args.notebooks, given)
    _check_targets([step.notebook for step in steps], args.out)
    args.out.mkdir(parents=True, exist_ok=True)
    with FileLock(args.out / ".lock"):
        copy_mathjax(args.out)
    finished = failed = 0
    all_in_place = True
    for number, step in enumerate(steps, 1):
        label = f"[{number}/{len(steps)}] {step.notebook.name}"
        if step.skip:
            print(f"{label}: skipped: {step.skip}", flush=True)
            continue
        outcome = _perform(step, args.out, label)
        with FileLock(args.out / ".lock"):
            folder = _store(outcome, step.notebook.name, args.out)
        all_in_place = all_in_place and folder == args.out
        stem = folder / step.notebook.name
        if outcome.error:
            failed += 1
            print(f"{label}: failed at {outcome.error}", file=sys.stderr)
            print(f"    The traceback is in {stem}.failed.ipynb", file=sys.stderr)
        else:
            finished += 1
            print(f"{label}: done, {stem}.html", flush=True)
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


def _perform(step: Step, out: Path, label: str) -> Outcome:
    bar = sys.stderr.isatty()
    if not bar:
        print(f"{label}: running", flush=True)
    with kernel_pool(1) as pool:
        return pool.submit(
            perform,
            step.notebook,
            step.values,
            cwd=Path.cwd(),
            modules=step.notebook.path.parent,
            tables_shown_as=(out / step.notebook.name).absolute(),
            progress=label if bar else None,
        ).result()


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
