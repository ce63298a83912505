"""Turn the target column into classes and unlabelled rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from tsvm_lib.tables.cells import EMPTY, NO_VALUE, parse_numbers
from tsvm_lib.tables.spellings import as_known, fold, group_spellings, is_word, merge, tidy
from tsvm_lib.tables.table import Table, listing

MAX_CLASSES = 500  # each takes a machine of its own, and more suggest the wrong column


@dataclass
class Target:
    """The labels of a table."""

    column: str
    y: np.ndarray  # a class name for each row, or None
    notes: list[str]

    def require_two_classes(self) -> None:
        classes = pd.Series(self.y).dropna().unique()
        if len(classes) < 2:
            found = f"only one class, {classes[0]!r}" if len(classes) else "no labels"
            raise ValueError(
                f"Column {self.column!r} has {found}: label rows of at least two classes"
            )


def read_target(
    table: Table, name: str | None, unlabelled: str | None, roles: Any = None
) -> Target:
    """Read the named column, or the last one.

    `unlabelled` is one more marker beside the empty cell and `?`. If `roles` calls the column
    categorical, numbers that look like measurements are accepted as classes.
    """
    is_svmlight = table.matrix is not None
    column = "label" if is_svmlight else _named(table, name) if name else table.last_column()
    role = table.resolve(roles).get(column)
    if role not in (None, "categorical"):
        raise ValueError(f"Column {column!r} holds the labels, so it cannot be named in --{role}")
    cells, notes = table.cells[column].drop(table.repeats_of_header()), []
    if is_svmlight:  # its labels are numbers, however they are written
        cells = cells.groupby(parse_numbers(cells), dropna=False).transform("first")
        numbers = parse_numbers(cells)
        if unlabelled is None and (
            _zero_was_predicted(table, numbers) or _zero_is_unlabelled(numbers)
        ):
            unlabelled = "0"
            notes.append("Label 0 marks unlabelled rows. If it is a class, pass --unlabelled '?'.")
    is_marker = _is_marker(cells, unlabelled or "")
    names, merges = merge(cells, group_spellings(cells[~is_marker], table.options.letter_case))
    counts = names.value_counts()
    _check_classes(column, counts, role == "categorical")

    keys = pd.Series(counts.index.map(fold), counts.index)
    if table.options.letter_case is None and len(alike := keys.index[keys.duplicated(keep=False)]):
        raise ValueError(
            f"Classes {listing(sorted(alike, key=fold))} differ only in letter case: pass "
            "--letter-case keep if they are different classes, or else --letter-case ignore"
        )
    for spelling, key in keys.items():
        if key in NO_VALUE or (key in ("-1", "-1.0") and not is_svmlight and len(keys) > 2):
            if unlabelled is None and not is_marker.any():
                raise ValueError(
                    f"Column {column!r} has no empty cell, and {spelling!r} may be a class or mark "
                    f"unlabelled rows: pass --unlabelled={spelling}, or else --unlabelled '?'"
                )
            notes.append(
                f"{spelling!r} is taken as a class. If it is none: --unlabelled={spelling}"
            )
    y = names.reindex(table.cells.index).to_numpy(object, na_value=None)
    return Target(column, y, merges + notes)


def read_later_target(table: Table, earlier: Target, unlabelled: str | None) -> Target:
    """A later table's labels, spelt as the earlier ones. It need not have their column."""
    if table.matrix is None and not table.has_column(earlier.column):
        return Target(earlier.column, np.full(len(table.cells), None), [])
    if table.matrix is not None and unlabelled is None and "0" not in earlier.y:
        unlabelled = "0"  # a file with nothing but zeros does not show what they mean
    later = read_target(table, earlier.column, unlabelled, {earlier.column: "categorical"})
    given, classes = (
        pd.Series(later.y, dtype="str"),
        pd.Series(earlier.y).dropna().unique().tolist(),
    )
    known = as_known(given, classes, table.options.letter_case)
    if len(new := given[known.isna()].dropna().unique().tolist()):
        later.notes.append(
            f"The earlier table has no class {listing(new)}, so it is never predicted."
        )
    if given.notna().any():
        later.notes.append(
            "This table's own labels are kept, but the model does not learn from them."
        )
    return replace(later, y=known.fillna(given).to_numpy(object, na_value=None))


def read_groups(table: Table, name: str | None, target: Target) -> tuple[str | None, Any]:
    """The column of groups, and each row's group or NaN. Both are None if no column is named."""
    if name is None:
        return None, None
    column = table.column(name)
    if column == target.column:
        raise ValueError(f"Column {column!r} holds the labels, so it cannot be named in --groups")
    cells = table.cells[column]
    present = cells[~cells.str.strip().isin(EMPTY)]
    return column, merge(cells, group_spellings(present, table.options.letter_case))[0]


def _named(table: Table, name: str) -> str:
    try:
        return table.column(name)
    except ValueError as error:
        if table.has_column(name) or "Did you mean" in str(error):
            raise
        raise ValueError(
            f"{error}. To start from no labels, add an empty column {name!r}"
        ) from None


def _is_marker(cells: pd.Series, marker: str) -> pd.Series:
    """The cells that say "no label". The marker NA finds na, unless the column has NA too."""
    texts = pd.Series(cells.unique(), dtype="str")
    found = texts.map(tidy) == tidy(marker)
    if is_word(marker) or not found.any():
        found = texts.map(fold) == fold(marker)
    found |= parse_numbers(texts) == pd.to_numeric(marker, errors="coerce")
    return cells.isin(texts[found | texts.map(tidy).isin(EMPTY)])


def _zero_was_predicted(table: Table, labels: pd.Series) -> bool:
    """Whether the last round took all the rows with label 0 for unlabelled ones."""
    if "predicted" not in table.earlier.latest or not (labels == 0).any():
        return False
    predicted = table.cells[table.earlier.latest["predicted"]]
    return not labels.isna().any() and not (parse_numbers(predicted) == 0).any()


def _zero_is_unlabelled(labels: pd.Series) -> bool:
    """SVMlight marks unlabelled rows with 0, while in LIBSVM files 0 is an ordinary class."""
    others, is_zero = set(labels.dropna()) - {0}, labels == 0
    if not is_zero.any() or others == {1} or labels.isna().any():  # ? is the marker there
        return False
    if len(others) < 2 or others == {-1, 1} or is_zero.mean() > 0.5:
        return True
    raise ValueError(
        f"Beside {len(others)} other labels, 0 may be a class or mark unlabelled rows: "
        "pass --unlabelled 0, or --unlabelled '?' if 0 is a class"
    )


def _check_classes(column: str, counts: pd.Series, categorical: bool) -> None:
    if not categorical and _is_continuous(counts):
        raise ValueError(
            f"Column {column!r} looks continuous ({len(counts):,} different numbers), and "
            "labelling needs classes. If they are classes, name the column in --categorical"
        )
    if len(counts) > MAX_CLASSES:
        raise ValueError(f"There are {len(counts):,} classes, past the limit of {MAX_CLASSES}")


def _is_continuous(counts: pd.Series) -> bool:
    """Measurements take many values and seldom repeat; class numbers are few, or count up."""
    values = parse_numbers(pd.Series(counts.index, dtype="str")).dropna()
    if len(values) < max(3, 0.8 * len(counts)):
        return False
    seldom_repeat = len(counts) > counts.sum() / 2
    if (values % 1 != 0).any():
        return seldom_repeat or len(values) > 12
    counts_up = values.min() in (-1, 0, 1) and values.max() <= 1.2 * len(values)
    return not counts_up and len(values) > (5 if seldom_repeat else 30)
