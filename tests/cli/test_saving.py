"""A result whose file cannot be replaced is kept under another name."""

import errno
import json
import os
import shutil
import tempfile
from pathlib import Path

import pandas as pd
import pytest

from tsvm_lib.cli.files import check_writable, read_files, save_file, write_files


@pytest.fixture
def open_in_excel(monkeypatch):
    """Windows lets nobody replace a file that is in this set."""
    paths, replace = set(), Path.replace

    def refusing(source, target):
        if Path(target) in paths:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    return paths


def test_a_spare_name_is_never_that_of_another_file(tmp_path, open_in_excel):
    (path := tmp_path / f"{'m' * 250}.csv").write_bytes(b"old")
    open_in_excel.add(path)
    first, second = save_file(path, b"first"), save_file(path, b"second")
    assert read_files(tmp_path) == {path.name: b"old", first.name: b"first", second.name: b"second"}


def test_a_result_whose_folder_is_lost_goes_to_the_temporary_one(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "drive").touch()
    saved = save_file(tmp_path / "drive" / "marks.csv", b"new")
    assert (saved.parent, saved.read_bytes()) == (tmp_path, b"new")
    assert str(saved) in capsys.readouterr().err

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "drive"))
    with pytest.raises(OSError, match="drive"):
        save_file(tmp_path / "drive" / "marks.csv", b"new")


@pytest.mark.parametrize(
    ("name", "message"),
    [("folder", "is a folder"), ("locked.csv", "read-only"), ("locked.csv/a.csv", "Cannot write")],
)
def test_an_output_that_cannot_be_written_is_refused(tmp_path, monkeypatch, name, message):
    write_files(tmp_path, {"folder/a": b"", "locked.csv": b""})
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # chmod does not bind root
    with pytest.raises(ValueError, match=message):
        check_writable(tmp_path / name)


def test_mark_keeps_the_new_marks(lab, open_in_excel):
    write_files(lab.work, {"in/ada.ipynb": b"damaged", "marks.csv": b"old"})
    open_in_excel.add(Path("marks.csv"))
    done = lab.tsvm("mark", "1", "in", "--seed", "0", "--out", "marks.csv")
    [spare] = Path().glob("marks-new-*.csv")
    assert pd.read_csv(spare)["student"].tolist() == ["ada"]
    assert (done.status, Path("marks.csv").read_bytes()) == (2, b"old")
    assert "marks.csv (Access is denied)" in done.err and spare.name in done.err
    assert spare.name in done.out


def test_marking_again_keeps_what_the_teacher_added(lab):
    write_files(lab.work, {"in/ada.ipynb": b"damaged"})
    mark = ("mark", "1", "in", "--seed", "0", "--out", "marks.csv")
    assert lab.tsvm(*mark).status == lab.tsvm(*mark).status == 0
    pd.read_csv("marks.csv").assign(essay=7).to_csv("marks.csv", index=False)
    done = lab.tsvm(*mark)
    [earlier] = Path().glob("marks-*.csv")
    assert done.status == 0 and earlier.name in done.out
    assert pd.read_csv(earlier)["essay"].tolist() == [7] and "essay" not in pd.read_csv("marks.csv")


def test_run_keeps_both_results_whole_and_goes_on(lab, open_in_excel):
    lab.notebook("01_first")
    earlier = {
        "01_first.ipynb": b"old",
        "01_first.html": b"old",
        "01_first/run.json": b'{"tables": ["other.csv"]}',
        "01_first/other.csv": b"old",
    }
    write_files(Path("runs"), earlier)
    open_in_excel.add(Path("runs/01_first.html"))
    lab.notebook("02_second")
    done = lab.tsvm("run", "-p", "seed", "5")
    [spare] = Path("runs").glob("01_first-new-*")
    assert done.status == 2 and spare.name in done.err
    assert pd.read_csv(spare / "01_first/results.csv")["seed"].tolist() == [5, 5]
    after = read_files(Path("runs"))
    assert {n: after[n] for n in after if n.startswith(("01_first.", "01_first/"))} == earlier
    assert "02_second.html" in after


def test_a_sweep_keeps_its_table_and_its_runs(lab, open_in_excel, monkeypatch):
    lab.notebook("01_first")
    Path("grid.yaml").write_text("notebook: 01\ngrid: {seed: 5}")
    sweep = ("sweep", "grid.yaml", "--out", "out")
    open_in_excel.add(Path("out/results.csv"))
    done = lab.tsvm(*sweep)
    [spare] = Path("out").glob("results-new-*/results.csv")
    assert done.status == 2 and str(spare) in done.out
    assert not json.loads(Path("out/sweep.json").read_bytes())["complete"]
    open_in_excel.clear()
    assert "0 to run, 1 reused" in lab.tsvm(*sweep).out
    assert Path("out/results.csv").read_bytes() == spare.read_bytes()

    next(Path("out").glob("runs/*/01_first.html")).unlink()
    monkeypatch.setattr(shutil, "rmtree", lambda *_, **__: None)  # a file in the old run is open
    monkeypatch.setattr(tempfile, "tempdir", str(lab.control))
    done = lab.tsvm(*sweep)
    [page] = Path("out").glob("*-new-*/01_first.html")
    assert done.status == 2 and page.parent.name in done.err
