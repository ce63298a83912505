"""Problems, and draws of their labelled rows."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler, scale

from tsvm_lib import datasets
from tsvm_lib._support import Array
from tsvm_lib.datasets import Dataset
from tsvm_lib.experiments.models import tune
from tsvm_lib.model_selection import hide_labels

MIN_PER_CLASS = 2  # labels, so that cross-validation can hold one out and train on another
TABLES = (*datasets.BINARY, *datasets.MULTICLASS, "shuttle")


def load_problems(
    dataset: str,
    everything: Sequence[str] = datasets.BINARY + datasets.MULTICLASS,
    max_rows: int | None = None,
    seed: int = 0,
    target: str | None = None,
) -> list[Dataset]:
    """Scaled data: one set of `everything`, "all" of them, or the labelled table at a path.

    A set of over `max_rows` rows is cut to a random sample that keeps every class.
    `target` is a table's column of labels, by default its last.
    """
    if dataset == "all" or dataset in everything:
        names = everything if dataset == "all" else [dataset]
        sets = [datasets.load(name) for name in names]
        sets = [replace(data, X=StandardScaler().fit_transform(data.X)) for data in sets]
    elif Path(dataset).is_file():
        sets = [_load_table(Path(dataset), target)]
    else:
        raise ValueError(
            f"{dataset!r} is neither a file nor one of the data sets: all, {', '.join(everything)}."
        )
    return [_sample(data, max_rows or len(data.y), seed) for data in sets]


def _load_table(path: Path, target: str | None) -> Dataset:
    from tsvm_lib.tables.reading import encode_table, read_table  # slow, and only tables need it

    table = read_table(path, target or None)
    # An experiment needs labelled rows, so in svmlight text 0 is a class, except beside -1.
    signed = table.matrix is not None and table.cells["label"].str.startswith("-").any()
    X, y = encode_table(table, target or None, unlabelled="0" if signed else "?")
    names = pd.Series(y, dtype=object)
    usable = (names.map(names.value_counts()) > MIN_PER_CLASS).to_numpy()
    classes, codes = np.unique(y[usable].astype(str), return_inverse=True)
    need = f"A row needs a label to be scored against, from a class of over {MIN_PER_CLASS} rows."
    if len(classes) < 2:
        raise ValueError(f"{path.name} has fewer than two usable classes. {need}")
    if not usable.all():
        warnings.warn(f"Left out {(~usable).sum():,} of {len(y):,} rows. {need}", stacklevel=3)
    return Dataset(path.name, X[usable], codes, tuple(classes.tolist()))


def _sample(data: Dataset, max_rows: int, seed: int) -> Dataset:
    fewest = MIN_PER_CLASS + 1
    size = min(len(data.y), max(max_rows, fewest * len(data.classes)))
    rows = ~np.isnan(hide_labels(data.y, size, seed, min_per_class=fewest))
    return replace(data, X=data.X[rows], y=data.y[rows])


@dataclass
class Draw:
    """One choice of labelled rows. `partial` is `data.y` with NaN for the pool."""

    data: Dataset
    partial: Array
    number: int = 0

    @property
    def pool(self) -> Array:
        return np.isnan(self.partial)

    @property
    def n_labels(self) -> int:
        return int(np.sum(~self.pool))

    @property
    def key(self) -> dict[str, Any]:
        return {"dataset": self.data.name, "n_labels": self.n_labels, "draw": self.number}

    @cached_property
    def tuned(self) -> dict[str, float]:
        return tune(self.data.X, self.partial)


def draw_labels(
    problems: Iterable[Dataset], budgets: Sequence[int], n_draws: int, seed: int = 0
) -> list[Draw]:
    """For each set and budget, `n_draws` draws of two labels a class and the rest at random.

    A budget is lowered to half the rows, or raised to two a class, where the set demands it.
    Draws of the same number are nested: a larger budget keeps the labels of a smaller one.
    """
    if n_draws < 1 or not len(budgets):
        raise ValueError("An experiment needs at least one budget and one draw.")
    draws = []
    for data in problems:
        fewest = MIN_PER_CLASS * len(np.unique(data.y))
        half = len(data.y) // 2
        feasible = {max(fewest, min(budget, half)) for budget in budgets}
        for budget in sorted(feasible):
            for number in range(n_draws):
                # The seed's final 1 keeps draw 0 apart from the shuffle that sampled the rows.
                partial = hide_labels(data.y, budget, [seed, number, 1], MIN_PER_CLASS)
                draws.append(Draw(data, partial, number))
    return draws


def shuffled_table(name: str, n_rows: int | None = None, seed: int = 0) -> Dataset:
    """A shipped set, shuffled, cut and standardised. Shuttle is its largest class or the rest."""
    data = datasets.load(name)
    rows = np.random.default_rng(seed).permutation(len(data.y))[:n_rows]
    y = data.y
    if name == "shuttle":
        largest_class = np.bincount(y).argmax()
        y = (y == largest_class).astype(int)
    return Dataset(name, scale(data.X[rows]), y[rows])


def table_draws(name: str, n_rows: int = 2000, n_draws: int = 10, seed: int = 0) -> list[Draw]:
    """The draws behind the accuracy tables: 30 labels, or five a class if that is more."""
    data = shuffled_table(name, n_rows, seed)
    budget = max(30, 5 * len(np.unique(data.y)))
    return draw_labels([data], [budget], n_draws, seed)


def official_draws(name: str, n_labels: int, n_splits: int = 12) -> list[Draw]:
    """The first `n_splits` of the 12 official splits of a set from the 2006 benchmark."""
    data, splits = datasets.load_benchmark(name, n_labels)
    rows = np.arange(len(data.y))
    return [
        Draw(data, np.where(np.isin(rows, labeled), data.y, np.nan), number)
        for number, labeled in enumerate(splits[:n_splits])
    ]
