"""A notebook imports the user's own modules, and a sweep notices when what it read has changed."""

import json
import os
import py_compile
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tsvm_lib.cli.catalog import Notebook
from tsvm_lib.cli.files import read_files, write_files
from tsvm_lib.cli.outcome import recorded_own_files
from tsvm_lib.cli.own_files import OwnFiles
from tsvm_lib.cli.sweep import jobs
from tsvm_lib.cli.sweep.grid import read_grid
from tsvm_lib.cli.sweep.modules import modules_beside

SAVE = "\nprint(f'value\\n{value}', file=open(f'{output_dir}/results.csv', 'w'), flush=True)"
PROJECT = {
    "method.py": b"from parts.deep import value",
    "parts/__init__.py": b"",
    "parts/deep.py": b"value = 1",
    "unrelated.py": b"",
}


def project(lab, files, code, grid="{seed: 1}", parameters=""):
    """A folder with a notebook that saves `value`, and a grid for it in the working folder."""
    folder = lab.work / "project"
    folder.mkdir()
    write_files(folder, files)
    path = lab.notebook("study", f"seed = 0\noutput_dir = ''\n{parameters}", code + SAVE)
    path.rename(folder / path.name)
    Path("grid.yaml").write_text(f"notebook: project/study.ipynb\ngrid: {grid}", "utf-8")
    return folder


def sweep(lab):
    done = lab.tsvm("sweep", "grid.yaml", "--out", "out")
    assert done.status == 0, done.err
    return done.out.splitlines()[0], pd.read_csv("out/results.csv")["value"].tolist()


def edit_unnoticeably(path, content):
    """Leave a .pyc that Python takes for current."""
    py_compile.compile(path, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    before = path.stat()
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_sweep_runs_again_after_an_edit_of_what_it_imports_and_only_then(lab):
    folder = project(lab, PROJECT, "from method import value")
    assert sweep(lab) == ("study: 1 to run, 0 reused", [1])
    write_files(folder, {"unrelated.py": b"edited = True", "notes.txt": b"new"})
    assert sweep(lab) == ("study: 0 to run, 1 reused", [1])
    edit_unnoticeably(folder / "parts/deep.py", b"value = 2")
    assert sweep(lab) == ("study: 1 to run, 0 reused", [2])

    (folder / "method.py").unlink()
    failed = lab.tsvm("sweep", "grid.yaml", "--out", "out")
    assert failed.status == 1 and "No module named 'method'" in failed.err
    assert pd.read_csv("out/results.csv").empty


def test_run_imports_from_the_notebooks_folder_and_from_the_current_one(lab):
    files = PROJECT | {"random.py": b"raise ImportError('this hides the standard library')"}
    folder = project(lab, files, "import here, method, random\nvalue = here.value + method.value")
    Path("here.py").write_text("value = 10")
    edit_unnoticeably(folder / "parts/deep.py", b"value = 2")
    assert lab.tsvm("run", "project/study.ipynb").status == 0
    assert pd.read_csv("runs/study/results.csv")["value"].tolist() == [12]


def test_the_record_lists_what_was_read_by_any_route_and_nothing_else(lab, monkeypatch, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    write_files(elsewhere, {"code/added.py": b"", "code/script.py": b"", "scans/a.txt": b""})
    write_files(elsewhere, dict.fromkeys(["scans/unread.txt", "default.bin", "listed.bin"], b""))
    write_files(lab.work, {"src/on_path.py": b"", "given.py": b""})
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(["src", os.environ.get("PYTHONPATH", "")]))
    files = {
        "plugin_1.py": b"import pathlib; pathlib.Path(__file__).with_name('k.json').read_text()",
        "k.json": b"{}",
        "counter.txt": b"0",
    }
    code = f"""\
import importlib, pathlib, sys, on_path, tsvm_lib.datasets
plugin = importlib.import_module(f"plugin_{{seed}}")
sys.path.append({str(elsewhere / "code")!r})
import added
exec(open({str(elsewhere / "code/script.py")!r}).read())
exec(open(given).read())
pathlib.Path(scans, "a.txt").read_text()
counter = pathlib.Path(plugin.__file__).with_name("counter.txt")
counter.write_text(counter.read_text() + "1")
pathlib.Path("generated.py").write_text("value = 1")
from generated import value
tsvm_lib.datasets.load("wine")"""
    parameters = f"""\
table = {str(elsewhere / "default.bin")!r}
tables = [{str(elsewhere / "listed.bin")!r}]
scans = {str(elsewhere / "scans")!r}
separator = "/"
given = ""  # a path"""
    folder = project(lab, files, code, "{seed: 1, given: given.py}", parameters)
    sweep(lab)
    read = recorded_own_files(next(Path("out").glob("runs/*/study")))
    outside = ["code/added.py", "code/script.py", "scans/a.txt", "default.bin", "listed.bin"]
    expected = {"on_path.py", "plugin_1.py", "k.json", *(str(elsewhere / n) for n in outside)}
    assert set(read) == expected
    assert OwnFiles(folder).unchanged(read)

    copy = shutil.copytree(folder, tmp_path / "copy")
    assert OwnFiles(copy).unchanged(read)
    (copy / "k.json").write_text("[]")
    assert not OwnFiles(copy).unchanged(read)
    write_files(lab.work, {"other/on_path.py": b"version = 2"})
    monkeypatch.setenv("PYTHONPATH", "other")
    assert not OwnFiles(folder).unchanged(read)


def test_an_edit_during_a_sweep_does_not_mix_two_versions_in_one_table(lab):
    code = f"""\
import pathlib, time
while seed == 2 and pathlib.Path({str(lab.control / "hold")!r}).exists():
    time.sleep(0.05)
from method import value"""
    folder = project(lab, PROJECT, code, "{seed: [1, 2]}")
    (lab.control / "hold").touch()
    process = lab.spawn("sweep", "grid.yaml", "--out", "out")
    lab.wait_until(lambda: list(Path("out").glob("runs/*")))
    (folder / "parts/deep.py").write_text("value = 2")
    (lab.control / "hold").unlink()
    assert process.wait(timeout=120) == 1
    assert pd.read_csv("out/results.csv")["value"].tolist() == [1]
    assert "parts/deep.py changed" in next(Path("out").glob("failed/*/error.txt")).read_text()


def test_a_worker_needs_only_the_modules_that_are_sent(lab):
    files = PROJECT | {"parts/table.csv": b"", "parts/deep.py": b"from loose.inner import value"}
    files |= {"loose/inner.py": b"value = 3", "loose/big.bin": b"", "venv/lib/other.py": b""}
    folder = project(lab, files, "from method import value")
    modules = modules_beside(Notebook.read(folder / "study.ipynb"))
    assert set(files) - set(modules) == {"loose/big.bin", "venv/lib/other.py"}
    [job], _ = jobs.plan_jobs(read_grid(Path("grid.yaml")))
    out_of_reach = folder.rename("moved").absolute()
    outcome = jobs.do_job(job, {}, modules)
    assert outcome.files["study/results.csv"].split() == [b"value", b"3"]
    assert "loose/inner.py" in outcome.own_files
    assert OwnFiles(out_of_reach).unchanged(outcome.own_files)


@pytest.mark.parametrize("same_library", [False, True])
def test_a_folder_from_before_own_files_were_recorded_resumes(lab, same_library):
    project(lab, {}, "value = seed", "{seed: [1, 2]}")
    [first, _], _ = jobs.plan_jobs(read_grid(Path("grid.yaml")))
    key = first.key if same_library else "0123456789abcdef"
    run = {"run": key, "parameters": {"seed": "1"}, "status": "finished", "error": None}
    manifest = {"format": 1, "complete": False, "notebook": "study", "runs": [run]}
    old_run = {
        "study.ipynb": b"{}",
        "study.html": b"",
        "study/results.csv": b"value\n1\n",
        "study/run.json": b'{"notebook": "study", "input_sha256": {}, "tables": ["results.csv"]}',
    }
    write_files(Path("out"), {"sweep.json": json.dumps(manifest).encode()})
    write_files(Path("out/runs", key), old_run)
    counts = "1 to run, 1 reused" if same_library else "2 to run, 0 reused"
    assert sweep(lab) == (f"study: {counts}", [1, 2])
    assert read_files(Path("out/runs", key)) == old_run
