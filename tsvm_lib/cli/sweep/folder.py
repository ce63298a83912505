"""The folder that a sweep writes. docs/sweeps.md describes its format."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from tsvm_lib.cli.files import json_bytes, text_bytes, write_file, write_files
from tsvm_lib.cli.html import copy_mathjax
from tsvm_lib.cli.outcome import Outcome, recorded_tables
from tsvm_lib.cli.sweep.jobs import Job

FORMAT = 1
MANIFEST, RESULTS, SUMMARY = "sweep.json", "results.csv", "index.html"
FINISHED, FAILED = "runs", "failed"


@dataclass(frozen=True)
class SweepFolder:
    path: Path

    def finished(self, job: Job) -> bool:
        """Whether its run is there, with every file that its record lists."""
        stem = self.path / FINISHED / job.key / job.notebook.name
        if (tables := recorded_tables(stem)) is None:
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
        write_files(partial, outcome.files | error)
        target.parent.mkdir(exist_ok=True)
        partial.rename(target)

    def describe(self, jobs: Sequence[Job], errors: dict[str, str], complete: bool) -> None:
        """Write the manifest. `complete` says that the table and the summary belong to it."""

        def status(job: Job) -> str:
            return "finished" if self.finished(job) else "failed" if complete else "pending"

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
def open_folder(path: Path, jobs: Sequence[Job]) -> Iterator[SweepFolder]:
    """Hold the folder for one sweep. The system frees the lock however the process ends."""
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise OSError(f"another sweep is using {path}: wait for it, or change --out") from None
    try:
        _check_format(path)
        folder = SweepFolder(path)
        folder.describe(jobs, {}, complete=False)
        copy_mathjax(path)
        yield folder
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
