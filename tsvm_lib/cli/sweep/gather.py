"""Join the runs' tables into one."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tsvm_lib._support.spreadsheets import without_formulas
from tsvm_lib.cli.sweep.jobs import Job


def gather(finished: Sequence[tuple[Job, Path]], parameters: Sequence[str]) -> pd.DataFrame:
    """The grid's parameters, the notebook's columns, then `run_id`.

    Cells stay text, so every number comes through digit for digit. Where the notebook has a
    column of a parameter's name, as with `dataset: all`, the notebook's keeps the name, and
    the grid's values go in `grid_NAME` unless they say the same.
    """
    if not finished:
        return pd.DataFrame(columns=[*parameters, "run_id"])
    tables = [_read(path) for _, path in finished]
    results = pd.concat(tables, ignore_index=True)
    row_jobs = [job for (job, _), table in zip(finished, tables, strict=True) for _ in table.index]
    for position, name in enumerate(parameters):
        given = pd.Series([job.shown[name] for job in row_jobs], dtype=str)
        if name in results and (results[name] == given).all():
            del results[name]
        results.insert(position, _free_name(name, results), given)
    results[_free_name("run_id", results)] = [job.key for job in row_jobs]
    return results.fillna("")


def to_csv(results: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would evaluate gets a leading apostrophe."""
    guarded = without_formulas(results).mask(results == "-inf", "-inf")  # that one is a number
    return guarded.to_csv(index=False, lineterminator="\n").encode()


def _free_name(name: str, table: pd.DataFrame) -> str:
    return _free_name(f"grid_{name}", table) if name in table else name


def _read(path: Path) -> pd.DataFrame:
    """A run that wrote no table still gets one row, with its parameters."""
    try:
        return pd.read_csv(path, dtype=str, keep_default_na=False)
    except (FileNotFoundError, pd.errors.EmptyDataError):
        return pd.DataFrame(index=[0])
    except ValueError as error:
        reason = str(error).strip()
        raise ValueError(f"{path} is damaged ({reason}): delete it to repeat that run") from None
