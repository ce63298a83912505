"""Tiny notebooks, and ways to call the command on them."""

import subprocess
import sys
import time
from types import SimpleNamespace

import nbformat
import psutil
import pytest

from tsvm_lib import resources
from tsvm_lib.cli.main import main

PARAMETERS = """\
dataset = "all"  # one of: all, sonar, wdbc, or a table's path
preset = "quick"  # one of: quick, full
seed = 0
C = 1.0  # the penalty, where C=inf is a hard margin
note = ""  # any text
output_dir = ""  # folder for result tables; empty writes none
"""
# Each run logs its start, and files in `control` make a given seed fail or wait.
BODY = """\
import csv, os, pathlib, time
control = pathlib.Path({control!r})
with open(control / "started.log", "a") as log:
    print(seed, os.getpid(), os.getppid(), file=log)
while (control / f"hold{{seed}}").exists():
    time.sleep(0.05)
content = pathlib.Path(dataset).read_text() if os.path.isfile(dataset) else ""
with open(pathlib.Path(output_dir, "results.csv"), "w", newline="", encoding="utf-8") as file:
    csv.writer(file).writerows([
        ["seed", "model", "error", "content", "threads"],
        [seed, "NA", seed / 3, content, os.environ.get("OMP_NUM_THREADS")],
        [seed, "007", seed * C, content, os.environ.get("OMP_NUM_THREADS")],
    ])
assert not (control / f"fail{{seed}}").exists(), "told to fail"
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def lab(tmp_path, monkeypatch, capsys):
    """An installation with its own notebooks, and a working folder with an awkward name."""
    root, control, work = tmp_path / "root", tmp_path / "control", tmp_path / "mes {données} 1"
    for folder in (root / "notebooks", control, work):
        folder.mkdir(parents=True)
    monkeypatch.setattr(resources, "ROOT", root)
    monkeypatch.setattr(resources, "NOTEBOOKS", root / "notebooks")
    monkeypatch.chdir(work)
    processes = []

    def notebook(name, parameters=PARAMETERS, body=None, **metadata):
        cells = [
            nbformat.v4.new_markdown_cell(r"The margin is $2 / \|w\|$."),
            nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]}),
            nbformat.v4.new_code_cell(body or BODY.format(control=str(control))),
        ]
        path = root / "notebooks" / f"{name}.ipynb"
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), path)
        return path

    def tsvm(*argv):
        status = main([str(argument) for argument in argv])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    def spawn(*argv, module="tsvm_lib.cli", **options):
        processes.append(subprocess.Popen([sys.executable, "-m", module, *argv], **options))
        return processes[-1]

    def started():
        """(seed, kernel's process, its parent) for each run so far."""
        log = control / "started.log"
        lines = log.read_text().splitlines() if log.exists() else []
        return [tuple(map(int, line.split())) for line in lines]

    def wait_until(condition):
        deadline = time.monotonic() + 180
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)
        return value

    yield SimpleNamespace(
        root=root,
        control=control,
        work=work,
        notebook=notebook,
        tsvm=tsvm,
        spawn=spawn,
        started=started,
        wait_until=wait_until,
        has_ended=has_ended,
    )
    for process in processes:
        process.kill()
        process.wait()
