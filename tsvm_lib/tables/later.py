"""Read a later table's column in the same way as an earlier table's."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tsvm_lib.tables.cells import EMPTY, NO_VALUE
from tsvm_lib.tables.roles import Column, read_numbers, read_times, read_vectors
from tsvm_lib.tables.spellings import as_known
from tsvm_lib.tables.table import Table, listing


def pattern_of(column: Column) -> Column:
    """All that `read_like` needs of a column: of its values, only the categories or the width."""
    is_categorical = column.role == "categorical"
    values = column.values.dropna().drop_duplicates() if is_categorical else column.values[:0]
    return replace(column, values=values.copy(), notes=[])


def read_like(table: Table, name: str, pattern: Column) -> Column:
    """The column `name` in the pattern's role, whatever its own cells would suggest."""
    cells = table.for_reading(name)
    present = cells.mask(cells.str.strip().isin(EMPTY))
    if pattern.role == "text":
        return replace(pattern, values=present, notes=[])
    if pattern.role == "categorical":
        return _categories_like(present.fillna(""), pattern, table.options.letter_case)

    is_empty = cells.str.strip().str.lower().isin([*NO_VALUE, "[]"])
    if is_empty.all():
        note = f"Column {name!r} is empty, so every row takes the earlier table's median."
        return replace(pattern, values=pattern.values.reindex(cells.index), notes=[note])
    if pattern.role == "date":
        kind, found = "times", read_times(cells, table, True, pattern.date_order)
    elif pattern.values.ndim == 1:
        kind, found = "numbers", read_numbers(cells, table, True)
    else:
        kind = f"lists of {pattern.values.shape[1]} numbers"
        found = read_vectors(cells, table, True)
    is_alike = found and np.shape(found.values)[1:] == pattern.values.shape[1:]
    if not found or not is_alike or found.role != pattern.role or _mostly_unread(found, is_empty):
        examples = listing(cells[~is_empty].unique().tolist(), 3)
        raise ValueError(f"Column {name!r} held {kind} in the earlier table, and now {examples}")
    if found.unit and pattern.unit and found.unit.lower() != pattern.unit.lower():
        raise ValueError(
            f"Column {name!r} was in {pattern.unit!r} in the earlier table, and is now in "
            f"{found.unit!r}: convert one of them"
        )
    return found


def _mostly_unread(column: Column, is_empty: pd.Series) -> bool:
    return bool(column.has_value().sum() < (~is_empty).sum() / 2)


def _categories_like(cells: pd.Series, pattern: Column, letter_case: str | None) -> Column:
    values = as_known(cells, pattern.values.tolist(), letter_case)
    unseen = cells[values.isna() & (cells != "")]
    note = (
        f"Column {cells.name!r}: {len(unseen):,} cells are of no category that the model knows, "
        f"which counts as none of them: {listing(unseen.unique().tolist())}."
    )
    action = f"one-hot encoded, {len(pattern.values):,} earlier categories"
    return Column("categorical", action, values, [note] if len(unseen) else [])
