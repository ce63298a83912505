"""Names in any script work under any locale."""

import json
import os
import shutil
from pathlib import Path
from subprocess import PIPE

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_a_name_that_the_terminal_cannot_show_is_escaped(lab):
    process = lab.spawn(
        "init", "講義", stdout=PIPE, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert process.communicate()[0].strip().endswith(rb"\u8b1b\u7fa9")
    assert process.returncode == 0
    assert Path("講義/01_linear_svm.ipynb").is_file()


def test_a_run_and_a_sweep_need_no_utf8_locale(lab):
    path = lab.notebook("μάθημα", body="print('γ')\nassert seed == 0, 'λάθος'")
    shutil.copy(path, "μάθημα.ipynb")
    shutil.copy(path, "own.ipynb")
    Path("grid.yaml").write_text("notebook: own.ipynb\ngrid: {note: β, seed: [0, 1]}", "utf-8")
    options = {"env": os.environ | ASCII_LOCALE, "stdout": PIPE, "stderr": PIPE}
    run = lab.spawn("run", "μάθημα.ipynb", "-p", "note", "β", "--out", "έξοδος", **options)
    sweep = lab.spawn("sweep", "grid.yaml", "--out", "σάρωση", **options)

    assert run.communicate()[1] == b"" and run.returncode == 0
    assert "γ" in Path("έξοδος/μάθημα.html").read_text("utf-8")
    assert json.loads(Path("έξοδος/μάθημα.ipynb").read_bytes())["cells"]
    assert b"1 finished, 1 failed" in sweep.communicate()[0]
    assert "β,0" in Path("σάρωση/results.csv").read_text("utf-8")
    assert "λάθος" in Path("σάρωση/index.html").read_text("utf-8")
