"""Rows that seem not to be data. They stay in the table, but out of the fit."""

import re

import numpy as np

from tsvm_lib.tables.roles import Column
from tsvm_lib.tables.table import Table

END_ROWS = 10  # remarks, and totals that do not say so, are sought among so many last rows


def seems_not_data(table: Table, columns: list[Column]) -> np.ndarray:
    """For each row, whether it seems to be a total, units, a remark or the header again."""
    index = table.cells.index
    is_at_end = index.isin(index[:2].union(index[-END_ROWS:]))
    found = index.isin(table.repeats_of_header()) | _is_remark(table, columns, is_at_end)
    says_total = np.zeros(len(index), dtype=bool)
    for _, cells in table.cells.iloc[:, :5].items():
        says_total |= cells.str.fullmatch(".{0,20}total.{0,20}", case=False).to_numpy(bool)
    for column in columns:
        if column.role == "numeric" and column.values.ndim == 1:
            found |= _is_total(np.nan_to_num(column.values.to_numpy()), says_total, is_at_end)
    return found


def _is_remark(table: Table, columns: list[Column], is_at_end: np.ndarray) -> np.ndarray:
    """Units and remarks are words above the first value of any feature, or below the last."""
    has_value = np.zeros(len(is_at_end), dtype=bool)
    for column in columns:
        is_value = column.has_value()
        if column.role == "categorical":  # a remark would pass for a category of its own
            is_value &= column.values.duplicated(keep=False) & (column.values != "")
        has_value |= is_value
    found = is_at_end.copy()
    found[np.argmax(has_value) : len(found) - np.argmax(has_value[::-1])] = False
    for position in np.flatnonzero(found):
        words = dict.fromkeys(" ".join(table.cells.iloc[position]).lower().split())
        text = " ".join(word for word in words if word not in ("?", "na", "n/a", "nan"))
        # A single word, or a serial number first, is a row of data whose values are missing.
        found[position] = not re.fullmatch(r"(\w\S*|\w*\d\w* .*)?", text)
    return found


def _is_total(numbers: np.ndarray, says_total: np.ndarray, is_at_end: np.ndarray) -> np.ndarray:
    """A total is far larger than the other numbers. It says what it is, or is their exact sum."""
    sizes = abs(numbers)
    sums = numbers.cumsum() - numbers, numbers.sum() - numbers  # of those above, and of all others
    is_sum = is_at_end & np.isclose(numbers, sums, rtol=2e-3, atol=0).any(axis=0)
    is_candidate = is_sum | (says_total & (says_total.mean() < 0.25))  # or Total is a category
    others = sizes[~is_candidate]
    return is_candidate & (sizes > 2 * others.max(initial=0)) & (np.count_nonzero(others) >= 5)
