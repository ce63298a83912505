"""The folder that a sweep writes. docs/sweeps.md describes its format."""

import json
import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from tsvm_lib.cli.files import json_bytes, keep_files, text_bytes, write_file, write_files, writing
from tsvm_lib.cli.html import copy_mathjax
from tsvm_lib.cli.outcome import Outcome, recorded_own_files, recorded_tables
from tsvm_lib.cli.own_files import OwnFiles
from tsvm_lib.cli.sweep.jobs import Job

FORMAT = 1
MANIFEST, RESULTS, SUMMARY = "sweep.json", "results.csv", "index.html"
FINISHED, FAILED = "runs", "failed"


@dataclass(frozen=True)
class SweepFolder:
    path: Path

    def reusable(self, job: Job, own_files: OwnFiles) -> bool:
        """Whether its run is there whole, and the user's files that it read are still the same."""
        stem = self.path / FINISHED / job.key / job.notebook.name
        tables, read = recorded_tables(stem), recorded_own_files(stem)
        if tables is None or read is None or not own_files.unchanged(read):
            return False
        files = [Path(f"{stem}.ipynb"), Path(f"{stem}.html"), *tables]
        return all(file.is_file() for file in files)

    def table(self, job: Job) -> Path:
        return self.path / FINISHED / job.key / job.notebook.name / RESULTS

    def store(self, job: Job, outcome: Outcome) -> None:
        """A run appears by one rename, so it is there whole or not at all."""
        partial = self.path / ".partial"
        target = self.path / (FAILED if outcome.error else FINISHED) / job.key
        for leftover in (partial, target, self.path / FAILED / job.key):
            shutil.rmtree(leftover, ignore_errors=True)
        error = {"error.txt": text_bytes(f"{outcome.error}\n")} if outcome.error else {}
        files = outcome.files | error
        try:
            with writing(target):
                write_files(partial, files)
                target.parent.mkdir(exist_ok=True)
                partial.rename(target)
        except OSError as problem:
            keep_files(problem, self.path, files, job.key)
            raise

    def describe(
        self, jobs: Sequence[Job], done: Collection[str], errors: dict[str, str], complete: bool
    ) -> None:
        """Write the manifest. `complete` says that the table and the summary belong to it."""

        def status(job: Job) -> str:
            return "finished" if job.key in done else "failed" if job.key in errors else "pending"

        runs = [
            {"run": j.key, "parameters": j.shown, "status": status(j), "error": errors.get(j.key)}
            for j in jobs
        ]
        manifest = {
            "format": FORMAT,
            "complete": complete,
            "notebook": jobs[0].notebook.name,
            "installation": jobs[0].installation,
            "runs": runs,
        }
        write_file(self.path / MANIFEST, json_bytes(manifest))


@contextmanager
def open_folder(path: Path) -> Iterator[SweepFolder]:
    """Hold the folder for one sweep. The system frees the lock however the process ends."""
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise OSError(f"another sweep is using {path}: wait for it, or change --out") from None
    try:
        _check_format(path)
        copy_mathjax(path)
        yield SweepFolder(path)
    finally:
        lock.release()


def _check_format(path: Path) -> None:
    if not (path / MANIFEST).exists():
        for name in (RESULTS, SUMMARY, FINISHED, FAILED):
            if (path / name).exists():
                raise ValueError(f"{path / name} was not written by a sweep: change --out")
        return
    try:
        found = json.loads((path / MANIFEST).read_bytes())["format"]
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{path / MANIFEST} is not a sweep's manifest: change --out") from None
    if found != FORMAT:
        raise ValueError(
            f"{path} has format {found}, and this version reads format {FORMAT}: change --out"
        )
