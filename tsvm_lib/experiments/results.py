"""Tidy frames of results: make them, compare their models, save them."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone

from tsvm_lib._support import Array
from tsvm_lib._support.spreadsheets import without_formulas
from tsvm_lib.experiments.draws import Draw
from tsvm_lib.experiments.measures import pool_error
from tsvm_lib.experiments.models import held_out_predictions


def compare(
    models: Mapping[Any, Any] | Callable[..., Mapping[Any, Any]],
    draws: Iterable[Draw],
    measure: Callable[[Any, Draw], list[dict[str, Any]]] = pool_error,
) -> pd.DataFrame:
    """Fit every model on every draw: dataset, n_labels, draw, model, the measure, fit_seconds.

    `models` maps names to estimators. Or it is a function of `C` and `gamma` that returns such a
    mapping, and is given the values that `tune` chooses on each draw's labelled rows.
    """
    rows = []
    for draw in draws:
        estimators = models(**draw.tuned) if callable(models) else models
        for name, model in estimators.items():
            start = time.perf_counter()
            fitted = clone(model).fit(draw.data.X, draw.partial.copy())
            seconds = time.perf_counter() - start
            for measured in measure(fitted, draw):
                rows.append({**draw.key, "model": name, **measured, "fit_seconds": seconds})
    return pd.DataFrame(rows)


def ceiling(draws: Iterable[Draw]) -> pd.DataFrame:
    """The error on each draw's pool of an SVM that has all the labels, in the form of `compare`."""
    wrong: dict[int, Array] = {}
    rows = []
    for draw in draws:
        if id(draw.data) not in wrong:
            wrong[id(draw.data)] = held_out_predictions(draw.data) != draw.data.y
        error = wrong[id(draw.data)][draw.pool].mean()
        rows.append(draw.key | {"model": "all labels", "error": error})
    return pd.DataFrame(rows)


def paired_differences(
    results: pd.DataFrame, baseline: Any, by: Sequence[str] = ("dataset", "n_labels")
) -> pd.DataFrame:
    """Each model's error minus the baseline's on the same draw, with a 95% Student's t interval.

    Columns: `by`, model, n_draws, error, difference, low, high, and a verdict of "better", "worse"
    or "unclear". Rows of one draw that `by` does not tell apart are averaged first, since they are
    not independent. A column `seed` tells apart the draws of joined runs.
    """
    if not (results["model"] == baseline).any():
        raise ValueError(f"No model is called {baseline!r}: {results['model'].unique().tolist()}.")
    seed = ["seed"] if "seed" in results else []
    draw = list(dict.fromkeys([*by, "draw", *seed]))  # each column once, in this order
    errors = results.groupby([*draw, "model"], sort=False, as_index=False)["error"].mean()
    is_baseline = errors["model"] == baseline
    pairs = errors[~is_baseline].merge(errors[is_baseline], on=draw, suffixes=("", "_baseline"))
    pairs["difference"] = pairs["error"] - pairs["error_baseline"]
    table = pairs.groupby([*by, "model"], sort=False, as_index=False).agg(
        n_draws=("error", "size"),
        error=("error", "mean"),
        difference=("difference", "mean"),
        standard_error=("difference", "sem"),
    )
    half_width = stats.t.ppf(0.975, table["n_draws"] - 1) * table.pop("standard_error")
    table["low"] = table["difference"] - half_width
    table["high"] = table["difference"] + half_width
    table["verdict"] = np.select([table.high < 0, table.low > 0], ["better", "worse"], "unclear")
    return table


def save_tables(output_dir: str, **tables: pd.DataFrame) -> None:
    """Write each table to output_dir/NAME.csv. An empty `output_dir` writes nothing.

    Names come from users' files, so text that a spreadsheet would evaluate gets an apostrophe.
    """
    if output_dir:
        Path(output_dir).mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            places = [str(place) for place in range(table.shape[1])]  # names need not be text
            guarded = without_formulas(table.set_axis(places, axis=1))
            guarded.set_axis(table.columns, axis=1).to_csv(
                Path(output_dir, f"{name}.csv"), index=False
            )
