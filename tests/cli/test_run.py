import json
import re
import signal
import subprocess
import sys
from importlib.metadata import version

import nbformat
import psutil
import pytest

from tsvm_lib.cli.files import read_files, write_files
from tsvm_lib.cli.run import plan

MULTICLASS = 'dataset = "all"  # one of: all, wine\nseed = 0'


def test_leaves_notebook_page_tables_and_record(lab):
    lab.notebook("04_binary")
    text = '"); print(1 / 0) # <b>{x}\n%$a$'
    done = lab.tsvm("run", "4", "-p", "seed", "6", "-p", "note", text, "--preset", "full")
    assert done.status == 0
    out = lab.work / "runs"
    assert (out / "04_binary/results.csv").read_text().splitlines()[1].startswith("6,NA,2.0")
    record = json.loads((out / "04_binary/run.json").read_text())
    expected = {"dataset": "all", "preset": "full", "seed": 6, "C": 1.0, "note": text}
    assert record["parameters"] == expected
    assert record["versions"]["numpy"] == version("numpy")
    injected = {}
    exec(nbformat.read(out / "04_binary.ipynb", 4).cells[2].source, injected)
    assert (injected["note"], injected["output_dir"]) == (text, str(out / "04_binary"))
    page = (out / "04_binary.html").read_text("utf-8")
    assert "<b>" not in page
    assert r"$2 / \|w\|$" in page
    [script] = re.findall(r'<script[^>]* src="([^"?]+)', page)
    assert (out / script).is_file()


def test_a_failure_names_the_cell_and_keeps_the_earlier_result(lab):
    lab.notebook("04_binary")
    assert lab.tsvm("run").status == 0
    before = read_files(lab.work / "runs")
    lab.notebook("05_next", body="pass")
    (lab.control / "fail3").touch()
    failed = lab.tsvm("run", "-p", "seed", "3")
    assert failed.status == 1
    assert "04_binary: failed at cell In [3]: AssertionError: told to fail" in failed.err
    after = read_files(lab.work / "runs")
    assert {name: after[name] for name in before} == before
    assert {"04_binary.failed.ipynb", "05_next.html"} <= set(after)

    lab.notebook("04_binary", body="pass")
    (lab.work / "runs/04_binary/mine.txt").touch()
    assert lab.tsvm("run", "04").status == 0
    last = set(read_files(lab.work / "runs"))
    assert not {"04_binary.failed.ipynb", "04_binary/results.csv"} & last
    assert "04_binary/mine.txt" in last


def test_a_dead_kernel_is_a_failure_at_its_cell(lab):
    lab.notebook("01_dies", body="import os; os._exit(1)")
    failed = lab.tsvm("run")
    assert failed.status == 1
    assert "01_dies: failed at cell In [3]: Kernel died" in failed.err


def test_a_users_kernel_named_python3_is_not_used(lab, monkeypatch):
    spec = {"argv": ["false"], "display_name": "other", "language": "python"}
    write_files(lab.control, {"kernels/python3/kernel.json": json.dumps(spec).encode()})
    monkeypatch.setenv("JUPYTER_PATH", str(lab.control))
    lab.notebook("01_which", body=f"import sys; assert sys.prefix == {sys.prefix!r}")
    assert lab.tsvm("run").status == 0


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ("-p sede 1", "Did you mean 'seed'"),
        ("-p dataset sonnar", "Did you mean 'sonar'"),
        ("-p dataset wyne", "Did you mean 'wine'"),
        ("04 -p dataset missing.csv", "not a known name or a file"),
        ("04 05 -p dataset sonar", "05_multi: dataset 'sonar' is not valid"),
        ("04 05_mutli", "Did you mean '05_multi'"),
        ("-p seed one", "whole number"),
        ("-p seed 1 -p seed 2", "two values"),
        ("-p output_dir x", "--out"),
        ("empty.ipynb", "cannot be run as a notebook"),
        ("list.ipynb", "cannot be run as a notebook"),
        ("04 --out ../root/notebooks", "would overwrite"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(lab, argv, message):
    lab.notebook("04_binary")
    lab.notebook("05_multi", MULTICLASS)
    write_files(lab.work, {"empty.ipynb": b"", "list.ipynb": b"[]"})
    refused = lab.tsvm("run", *argv.split())
    assert refused.status == 2
    assert message in refused.err
    assert refused.err.count("\n") == 1
    assert not lab.started()
    assert not (lab.work / "runs").exists()


def test_a_parameter_goes_to_the_notebooks_that_admit_it(lab):
    lab.notebook("01_toy", "seed = 0")
    lab.notebook("04_binary")
    lab.notebook("05_multi", MULTICLASS)
    toy, binary, multi = plan([], [("dataset", "sonar"), ("seed", "2")])
    assert (toy.values, toy.skip) == ({"seed": 2}, None)
    assert (binary.values, binary.skip) == ({"dataset": "sonar", "seed": 2}, None)
    assert "does not take dataset 'sonar'" in multi.skip


def test_a_missing_package_skips_the_notebook_and_says_what_to_install(lab):
    lab.notebook("09_published", tsvm={"requires": {"absent_module": "published"}})
    done = lab.tsvm("run")
    assert done.status == 0
    assert "09_published: skipped: needs absent_module" in done.out
    assert "[published]" in done.out
    assert not lab.started()


def test_ctrl_c_stops_the_kernel_and_the_notebooks_after_it(lab):
    (lab.control / "hold0").touch()
    paths = [lab.notebook("01_first"), lab.notebook("02_second")]
    process = lab.spawn("run", *paths, stderr=subprocess.PIPE, text=True)
    [(_, kernel, _)] = lab.wait_until(lab.started)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=120)[1].endswith("tsvm run: interrupted\n")
    assert process.returncode == 130
    assert not psutil.pid_exists(kernel)
    assert len(lab.started()) == 1


def test_a_write_that_fails_replaces_nothing(tmp_path):
    write_files(tmp_path, {"a": b"old"})
    with pytest.raises(TypeError):
        write_files(tmp_path, {"a": b"new", "b": None})
    assert read_files(tmp_path) == {"a": b"old"}


def test_help_does_not_import_the_notebook_machinery():
    command = [sys.executable, "-X", "importtime", "-m", "tsvm_lib.cli", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "sweep" in shown.stdout
    imported = set(re.findall(r"\| +(\w+)$", shown.stderr, re.MULTILINE))
    assert "argparse" in imported
    assert not imported & {"papermill", "nbconvert", "matplotlib", "cvxpy", "distributed"}


def test_chapters_run_side_by_side_and_a_users_notebooks_in_turn(lab, monkeypatch):
    monkeypatch.setattr("tsvm_lib.cli.run.cpu_count", lambda: 2)
    meet = """\
import pathlib, time
pathlib.Path({!r}).touch()
for _ in range(1200):
    if pathlib.Path({!r}).exists():
        break
    time.sleep(0.1)
else:
    raise TimeoutError
"""
    lab.notebook("01_a", body=meet.format("a", "b"))
    lab.notebook("02_b", body=meet.format("b", "a"))
    assert lab.tsvm("run").status == 0

    lab.notebook("w", body="pass").rename("w.ipynb")
    lab.notebook("r", body="open('runs/w/run.json').close()").rename("r.ipynb")
    assert lab.tsvm("run", "w.ipynb", "r.ipynb").status == 0
    assert lab.tsvm("run", "--jobs", "0").status == 2
