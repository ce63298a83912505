"""Check the grid, run what is missing, gather the results."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace

from joblib import cpu_count, effective_n_jobs
from tqdm import tqdm

from tsvm_lib.cli.files import save_files, text_bytes
from tsvm_lib.cli.outcome import Outcome
from tsvm_lib.cli.own_files import OwnFiles
from tsvm_lib.cli.sweep import backends
from tsvm_lib.cli.sweep.folder import RESULTS, SUMMARY, SweepFolder, open_folder
from tsvm_lib.cli.sweep.gather import gather, to_csv
from tsvm_lib.cli.sweep.grid import Grid, read_grid
from tsvm_lib.cli.sweep.jobs import Job, plan_jobs
from tsvm_lib.cli.sweep.modules import modules_beside
from tsvm_lib.cli.sweep.summary import draw_plots, summary_page, unknown_column

REDRAW = "Correct `plots` and give the same command: finished runs are reused."
Outcomes = Iterator[tuple[Job, Outcome]]


def run(args: Namespace) -> int:
    grid = read_grid(args.grid)
    jobs, files = plan_jobs(grid)
    own_files = OwnFiles(grid.notebook.path.parent)
    with _backend(args, grid, own_files) as run_jobs, open_folder(args.out) as folder:
        done = {job.key: job for job in jobs if folder.reusable(job, own_files)}
        folder.describe(jobs, done, {}, complete=False)
        to_do = {job.key: job for job in jobs if job.key not in done}  # two paths, one table
        print(f"{grid.notebook.name}: {len(to_do)} to run, {len(done)} reused", flush=True)
        if done and to_do:
            _check_columns(grid, next(iter(done.values())), folder)
        errors = {}
        outcomes = _of_one_version(run_jobs(list(to_do.values()), files), own_files)
        for job, outcome in _reported(outcomes, len(to_do)):
            folder.store(job, outcome)
            if outcome.error:
                errors[job.key] = outcome.error
                continue
            if not done and len(to_do) > 1:
                _check_columns(grid, job, folder)
            done[job.key] = job
        finished = [(job, folder.table(job)) for job in jobs if job.key in done]
        results = gather(finished, list(grid.axes))
        figures = draw_plots(results, grid)
        page = summary_page(jobs, errors, len(results), figures)
        gathered = {RESULTS: to_csv(results), SUMMARY: text_bytes(page)}
        saved = save_files(args.out, gathered, "results")
        folder.describe(jobs, done, errors, complete=saved == args.out)
    not_drawn = [reason for reason, png in figures if grid.plots and not png]
    for reason in not_drawn:
        print(f"{reason} {REDRAW}", file=sys.stderr)
    print(f"{len(finished)} finished, {len(jobs) - len(finished)} failed")
    print(f"Table: {saved / RESULTS}\nSummary: {saved / SUMMARY}")
    if saved != args.out:
        print(
            f"The same command writes them in {args.out}, and repeats no finished run.",
            file=sys.stderr,
        )
        return 2
    return 1 if errors or not_drawn else 0


def _backend(
    args: Namespace, grid: Grid, own_files: OwnFiles
) -> AbstractContextManager[backends.Backend]:
    if args.jobs == 0:
        raise ValueError(
            "--jobs 0 has no meaning. Use 1 for one run at a time, or -1 for one a core"
        )
    if args.scheduler is not None:
        if args.jobs:
            print("--jobs is ignored: a cluster does one run a worker thread", file=sys.stderr)
        modules = modules_beside(grid.notebook)
        for name in modules:
            own_files.digest(name)  # so that the version sent is the sweep's version
        return backends.cluster(args.scheduler, modules)
    cores = cpu_count()
    if args.jobs and args.jobs > cores:
        print(f"Using {cores} jobs, not {args.jobs}: one for each core", file=sys.stderr)
    return backends.local(min(effective_n_jobs(args.jobs or -1), cores))


def _of_one_version(outcomes: Outcomes, own_files: OwnFiles) -> Outcomes:
    """Fail a run that met another version of a module, so that the table does not mix the two."""
    for job, outcome in outcomes:
        if names := own_files.other_versions(outcome.own_files):
            problem = f"{', '.join(names)} changed during the sweep, or differs on the worker"
            outcome = replace(outcome, error=problem)
        yield job, outcome


def _check_columns(grid: Grid, job: Job, folder: SweepFolder) -> None:
    """Only a finished run shows the columns. The sweep goes on, as another run may have more."""
    columns = list(gather([(job, folder.table(job))], list(grid.axes)))
    for plot in grid.plots:
        # grid_NAME appears once any run's NAME differs from the grid's.
        names = [name for name in plot.values() if name.removeprefix("grid_") not in grid.axes]
        if problem := unknown_column(names, columns):
            tqdm.write(
                f"Warning for `plots`: so far {problem} The sweep goes on. {REDRAW}", sys.stderr
            )


def _reported(outcomes: Outcomes, total: int) -> Outcomes:
    """Pass each outcome on, then report it. A log gets lines, not a bar."""
    bar = tqdm(outcomes, total=total, unit="run", disable=None if total else True)
    for number, (job, outcome) in enumerate(bar, 1):
        yield job, outcome
        label = f"[{number}/{total}] {job}"
        if outcome.error:
            tqdm.write(f"{label}: {job.notebook.name} failed: {outcome.error}", sys.stderr)
        elif bar.disable:
            print(f"{label}: done", flush=True)
