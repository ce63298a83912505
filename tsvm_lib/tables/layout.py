"""Find the header among the first rows of a sheet. Every row below it is kept as it is."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tsvm_lib.tables.cells import NO_VALUE, parse_numbers
from tsvm_lib.tables.spellings import fold
from tsvm_lib.tables.table import Table, check_size, rows_listing, unique_names

HEADER_SEARCH_ROWS = 100  # room for a long title, and for enough data to compare with
_NAME_THE_HEADER = "add a row of column names, or give its number in --header-row"


def table_from_rows(
    path: Path, rows: pa.LargeListArray, target: str | None, header_row: int | None
) -> Table:
    """Build a table from a sheet's rows of text. The first is number 1, as in a spreadsheet."""
    flat, starts, lengths = rows.values, rows.offsets.to_numpy(), rows.value_lengths().to_numpy()
    is_filled = pc.binary_length(pc.utf8_trim_whitespace(flat)).to_numpy() > 0
    before = np.concatenate([[0], is_filled.cumsum()])  # filled cells before each cell
    n_filled = np.diff(before[starts])
    used = np.flatnonzero(n_filled)
    if not len(used):
        raise ValueError("The file is empty")
    if header_row is None:
        # The fullest rows have labels, which show what the last column looks like.
        fullest = used[np.argsort(-n_filled[used], kind="stable")[:HEADER_SEARCH_ROWS]]
        sample = np.union1d(used[:HEADER_SEARCH_ROWS], fullest)
        header_row = sample[_find_header(rows.take(sample).to_pylist(), target)] + 1
    elif header_row - 1 not in used:
        raise ValueError(f"Row {header_row} cannot be the header: there is nothing in it")
    header, body = rows[header_row - 1].as_py(), used[used >= header_row]
    if not len(body):
        raise ValueError("The file has a header but no data rows")

    def overlong() -> np.ndarray:
        ends = starts[body] + lengths[body].clip(max=len(header))
        return body[before[starts[body + 1]] > before[ends]]

    notes = []
    is_one_longer = len(header) > 1 and len(overlong()) and (lengths[body] == len(header) + 1).all()
    if is_one_longer and len(flat.take(starts[body]).unique()) == len(body):
        header.insert(0, "")  # as R writes a table
        notes.append("Every row has one cell more than the header: the first is the row's name.")
    if len(too_long := overlong()):
        raise ValueError(
            f"Row {too_long[0] + 1} has {lengths[too_long[0]]} cells but the header, row "
            f"{header_row}, has {len(header)}: put quotes round any cell that holds the "
            f"separator, name the --delimiter, or {_NAME_THE_HEADER}"
        )
    check_size(rows=len(body), columns=len(header), cells=len(body) * len(header))
    places = (pa.array(starts[body] + i, mask=lengths[body] <= i) for i in range(len(header)))
    columns = [flat.take(place).fill_null("") for place in places]
    while not header[-1].strip() and not "".join(columns[-1].unique().to_pylist()).strip():
        del header[-1], columns[-1]  # a separator at the end of every line is not a column
    cells = pa.table(columns, unique_names(header)).to_pandas().set_axis(body + 1)

    short = body[lengths[body] < len(header)]
    odd_rows = {
        "Dropped the title above the header": used[used < header_row - 1],
        "Dropped as empty": np.flatnonzero(n_filled == 0),
        "Shorter than the header, so the last cells count as empty": short,
    }
    notes += [f"{what}: {rows_listing(at + 1)}." for what, at in odd_rows.items() if len(at)]
    return Table(path, cells, header, notes)


@lru_cache(maxsize=100_000)
def _shape(cell: str) -> str:
    """A cell with its numbers masked: -1,250.5 is "0", and W001 is "w0"."""
    return re.sub(r"[-+]?[\d.,]*\d(?:e[-+]?\d+)?", "0", fold(cell)[:200])


def _similarity(cell: str, column: Iterable[str]) -> int:
    """1 if the column has cells of this shape, -1 if it keeps to others, or else 0."""
    shapes = Counter(filter(None, map(_shape, column)))
    if _shape(cell) in shapes or _shape(cell) in NO_VALUE:
        return 1
    is_word_over_phrases = " " not in cell.strip() and all(" " in shape for shape in shapes)
    has_few_shapes = len(shapes) <= max(1, shapes.total() / 3)
    return -1 if shapes and (has_few_shapes or is_word_over_phrases) else 0


def _find_header(rows: list[list[str]], target: str | None) -> int:
    """Of the rows above the first row of data, the one that names the target, or the fullest."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    best, best_names, best_width = None, False, 0
    for i, row in enumerate(rows[:HEADER_SEARCH_ROWS]):
        names = target is not None and fold(target) in map(fold, row)
        # A merged header repeats its names in the next row.
        like, unlike = _compare(row, rows[i + 1 + (len(rows) - i > 10) :], names)
        if like > unlike:
            if widths[i] > max(1, np.median(widths) / 2):  # a narrow row may be a dated title
                break
            continue
        may_replace = not like or best_width <= 1 or names > best_names
        if may_replace and (names, widths[i]) > (best_names, best_width):
            best, best_names, best_width = i, names, widths[i]
            if widths[i] > 1 and row[-1].strip() and len(row) >= np.median([*map(len, rows)]):
                best_width = len(row) + 1  # it reaches the last column, so any gaps are unnamed
    if best is None:
        raise ValueError(f"The first row looks like the data below it: {_NAME_THE_HEADER}")
    return best


def _compare(row: list[str], below: list[list[str]], names_target: bool) -> tuple[int, int]:
    """How many cells of a row are like the column below them, and how many are unlike it."""
    others = [other for other in below if fold("".join(other[:2])) != fold("".join(row[:2]))]
    if len(others) >= 0.9 * len(below) - 1:  # files that were joined repeat their header
        below = others
    filled = [j for j, cell in enumerate(row) if cell.strip()]
    filled = sorted({*filled[:40], *filled[-10:]})  # enough of a wide table
    scores = [_similarity(row[j], (other[j] for other in below if j < len(other))) for j in filled]
    like, unlike = scores.count(1), scores.count(-1)
    numbers = [row[j] for j in filled if _shape(row[j]) == "0"]
    if not numbers and names_target:  # a class may be named as its column is
        return like, max(like, unlike)
    # Years and wavelengths are fair column names.
    steps = parse_numbers(pd.Series(numbers, dtype="str")).diff()[1:]
    is_even = steps.round(6).nunique() == 1 and (len(steps) > 1 or abs(steps).max() == 1)
    is_series = np.sign(steps).nunique() == 1 and (is_even or len(steps) > 4)
    is_series = is_series and row[-1] not in {"", *(other[-1] for other in below)}
    return (0 if like <= len(numbers) and (names_target or is_series) else like), unlike
