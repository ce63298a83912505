"""The `tsvm` commands, each timed once as a user would run it, for `benchmarks.speed`."""

import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.inputs import generated
from tsvm_lib.tables import read_table
from tsvm_lib.tables.writing import render_table


def run(*words: Any) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "tsvm_lib.cli", *map(str, words)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def write_table(path: Path, n_rows: int) -> None:
    """Twenty numbers, an identifier, a category, and a class that 100 rows have."""
    X, y = (part[:n_rows] for part in generated(100_000, 20))
    frame = pd.DataFrame(X.round(4)).add_prefix("x")
    frame.insert(0, "id", [f"row {number}" for number in range(n_rows)])
    frame["region"] = np.random.default_rng(0).choice(["north", "south", "east", "west"], n_rows)
    frame["kind"] = np.where(np.arange(n_rows) < 100, np.array(["a", "b"])[y], None)
    if path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
    else:
        getattr(frame, f"to_{path.suffix[1:]}")(path, index=False)


def label() -> Iterator[dict[str, Any]]:
    for kind, n_rows in product(("csv", "parquet", "xlsx"), (1000, 10_000, 100_000)):
        with TemporaryDirectory() as folder:
            source, out = Path(folder, f"in.{kind}"), Path(folder, f"out.{kind}")
            write_table(source, n_rows)
            seconds = run("label", source, "--target", "kind", "--out", out)
            start = time.perf_counter()
            table = read_table(source, "kind")
            results = pd.DataFrame(
                {"predicted": "a", "confidence": 0.5, "review": ""}, table.cells.index
            )
            render_table(table, results, out.suffix)
            note = f"reading and writing {time.perf_counter() - start:.2f} s"
        yield {"case": f"{kind}, {n_rows:,} rows", "seconds": seconds, "note": note}


def others() -> Iterator[dict[str, Any]]:
    with TemporaryDirectory() as name:
        folder, grid = Path(name), Path(name, "grid.yaml")
        yield {"case": "--help", "seconds": run("--help")}
        yield {"case": "init", "seconds": run("init", folder / "course")}
        yield {"case": "run 01", "seconds": run("run", "01", "--out", folder / "run")}
        for n_runs in (2, 20):
            grid.write_text(f"notebook: 01_linear_svm\ngrid:\n  seed: {list(range(n_runs))}\n")
            sweep = "sweep", grid, "--out", folder / f"sweep{n_runs}", "--jobs", 2
            yield {"case": f"sweep, {n_runs} runs of 01", "seconds": run(*sweep)}
            yield {"case": f"sweep, {n_runs} runs, all done already", "seconds": run(*sweep)}
        for n_rows in (1000, 10_000):
            write_table(source := folder / "in.csv", n_rows)
            out = "--out", folder / f"{n_rows}.csv", "--report", folder / f"{n_rows}.html"
            seconds = run("label", source, "--target", "kind", *out)
            yield {"case": f"label --report, {n_rows:,} rows", "seconds": seconds}
