"""Keeping text from running as a formula when a spreadsheet opens a CSV file."""

import pandas as pd

_FORMULA = "[ \t\r\n]*[-=+@]"
_NUMBER = "[+-][$€£¥]?[.,]?[0-9](?:[0-9.,]|[ \u00a0\u202f][0-9]{3})*(?:[eE][+-]?[0-9]+)? ?[%€]?"


def as_text(cells: pd.Series) -> pd.Series:
    """Put an apostrophe before each cell that starts like a formula, except a number or a sign."""
    found = cells.str.match(_FORMULA).to_numpy(dtype=bool, copy=True)
    if found.any():
        found[found] = ~cells[found].str.fullmatch(f" *(?:[-=+@]|{_NUMBER}) *").to_numpy(bool)
    return cells.mask(found, "'" + cells) if found.any() else cells


def without_formulas(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy that is safe to save as CSV."""
    texts = frame.select_dtypes("str")
    return frame.assign(**{name: as_text(cells) for name, cells in texts.items()})
