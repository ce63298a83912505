"""However a command is told to stop, it leaves no process and no scratch file."""

import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import psutil
import pytest

from tsvm_lib.cli.execute import kernel_pool

# Starts a process of its own, then makes a C call that neither ends nor lets another thread run.
ENDLESS = """\
import itertools, os, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
with open({log!r}, "a") as log:
    print(0, os.getpid(), child.pid, file=log)
sum(itertools.repeat(0))
"""


@pytest.mark.parametrize(
    ("command", "stop"),
    [
        ("mark 01 ../root/notebooks --seed 1 --out marks.csv", signal.SIGTERM),
        ("run ../root/notebooks/01_endless.ipynb", signal.SIGHUP),
        ("sweep grid.yaml --out out", signal.SIGTERM),
    ],
    ids=["mark", "run", "sweep"],
)
def test_a_stop_signal_acts_as_ctrl_c(lab, tmp_path_factory, command, stop):
    path = lab.notebook("01_endless", body=ENDLESS.format(log=str(lab.control / "started.log")))
    Path("grid.yaml").write_text(f"notebook: {path}\ngrid: {{seed: [1]}}")
    scratch = tmp_path_factory.mktemp("s")
    environment = os.environ | {"TMPDIR": str(scratch)}
    process = lab.spawn(*command.split(), stderr=subprocess.PIPE, text=True, env=environment)
    [(_, *process_ids)] = lab.wait_until(lab.started)
    started = list(map(psutil.Process, process_ids))
    try:
        process.send_signal(stop)
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=120) == 130
        lab.wait_until(lambda: all(map(lab.has_ended, started)))
    finally:
        for survivor in started:
            if not lab.has_ended(survivor):
                survivor.kill()
    assert "interrupted" in process.communicate()[1]
    assert list(scratch.glob("tsvm-*")) == []


def test_under_nohup_a_run_outlives_its_terminal(lab):
    (lab.control / "hold0").touch()
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    process = lab.spawn("run", lab.notebook("01_held"))
    signal.signal(signal.SIGHUP, before)
    lab.wait_until(lab.started)
    process.send_signal(signal.SIGHUP)
    (lab.control / "hold0").unlink()
    assert process.wait(timeout=120) == 0


def test_ctrl_c_while_a_worker_starts_still_waits_for_its_job(monkeypatch):
    """A job that outlived the pool would start a kernel that nothing ends."""
    begun, ended = threading.Event(), threading.Event()

    def job():
        begun.set()
        time.sleep(0.5)
        ended.set()

    def interrupted_start(thread):
        monkeypatch.undo()
        thread.start()
        begun.wait()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), kernel_pool(1) as pool:
        monkeypatch.setattr(threading.Thread, "start", interrupted_start)
        pool.submit(job)
    assert ended.is_set()
