"""Render a table with its new columns, leaving every cell as it was and never as a formula."""

import csv
import datetime as dt
import io
import math
import re
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from xlsxwriter import Workbook, exceptions

from tsvm_lib._support.spreadsheets import as_text
from tsvm_lib.tables.results import ADDED, output_names
from tsvm_lib.tables.table import Table, listing, rows_listing, unique_names

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
XLSX_ROWS, XLSX_COLUMNS, XLSX_CHARACTERS = 1_048_576, 16_384, 32_767
_TIME_FORMATS = {dt.date: "yyyy-mm-dd", dt.time: "hh:mm:ss", dt.timedelta: "[h]:mm:ss"}


def check_format(table: Table, suffix: str) -> None:
    """Refuse a file ending that cannot be written, or that cannot hold this table as it is."""
    if suffix not in SUFFIXES:
        raise ValueError(f"The output's name must end in one of {', '.join(SUFFIXES)}")
    is_guessed = table.encoding == "cp1252" and not table.options.encoding
    if is_guessed and suffix in (".xlsx", ".parquet"):  # text output has the input's own bytes
        raise ValueError(
            "The file does not say which code page it is in, and a wrong one would change its "
            "letters: pass --encoding cp1252 for Western Europe, or one such as cp1250 or cp1251"
        )
    if suffix == ".xlsx":
        n_rows, n_columns = table.cells.shape
        longest = max(max(len(name), cells.str.len().max()) for name, cells in table.cells.items())
        if (
            n_rows >= XLSX_ROWS
            or n_columns + len(ADDED) > XLSX_COLUMNS
            or longest > XLSX_CHARACTERS
        ):
            raise ValueError(
                f"xlsx holds at most {XLSX_ROWS:,} rows, {XLSX_COLUMNS:,} columns and "
                f"{XLSX_CHARACTERS:,} characters a cell: write .csv or .parquet"
            )


def render_table(table: Table, results: pd.DataFrame, suffix: str) -> tuple[bytes, list[str]]:
    """The bytes of a file with the ADDED columns of `results`, and notes on what had to change."""
    check_format(table, suffix)
    written = dict(zip(table.cells, table.header, strict=True))
    staying, added_names = output_names(written, table.earlier)
    table, header, notes = table.only(list(staying)), [*staying.values(), *added_names], []
    if renamed := [new for name, new in staying.items() if new != written[name]]:
        notes.append(f"Kept the earlier results, as {listing(renamed)}.")
    if added_names != ADDED:
        notes.append(f"The new columns are {listing(added_names)}, to tell them from your own.")
    added = [results[name] for name in ADDED]
    if suffix == ".parquet":
        return _parquet(table, header, added), notes
    if suffix == ".xlsx":
        return _workbook(table, header, added), notes
    return _delimited(table, header, added, suffix, notes), notes


def _delimited(
    table: Table, header: list[str], added: list[pd.Series], suffix: str, notes: list[str]
) -> bytes:
    delimiter = table.delimiter
    if suffix == ".tsv" or delimiter.isspace():
        delimiter = "," if suffix == ".csv" else "\t"
    mark = "," if table.decimal == "," and delimiter != "," else "."
    confidence = added[1].map(lambda p: f"{p:.4f}".replace(".", mark), na_action="ignore")
    columns = [*(cells for _, cells in table.cells.items()), added[0], confidence, added[2]]
    cells = pd.concat([pd.Series(header), *columns], ignore_index=True).fillna("")  # end to end
    safe, width = as_text(cells), len(header)
    is_changed = (safe != cells).to_numpy()
    rows = table.cells.index[is_changed[width:].reshape(width, -1).any(axis=0)]
    places = ["the header"] if is_changed[:width].any() else []
    places += [rows_listing(rows)] if len(rows) else []
    if places:
        note = "Put an apostrophe before text that a spreadsheet would run as a formula, in"
        notes.append(f"{note} {' and '.join(places)}.")
    output, texts = io.StringIO(), safe.to_numpy()
    writer = csv.writer(output, delimiter=delimiter, lineterminator=table.newline)
    writer.writerows([texts[:width], *texts[width:].reshape(width, -1).T.tolist()])
    text = output.getvalue()
    # Excel reads UTF-8 rightly only after a byte-order mark.
    return text.encode(table.encoding or ("ascii" if text.isascii() else "utf-8-sig"))


def _parquet(table: Table, header: list[str], added: list[pd.Series]) -> bytes:
    if table.arrow is not None:
        columns, metadata = table.arrow.columns, table.arrow.schema.metadata
    else:
        columns, metadata = [_one_type(table, i) for i in range(len(table.header))], None
    names = header if len(set(header)) == len(header) else unique_names(header)
    content = io.BytesIO()
    pq.write_table(
        pa.table(
            [*columns, *(pa.array(cells, from_pandas=True) for cells in added)],
            names,
            metadata=metadata,
        ),
        content,
    )
    return content.getvalue()


def _one_type(table: Table, position: int) -> pa.Array:
    """A workbook's column in its own type if all its cells share one; anything else as text."""
    if table.typed is not None:
        values = [None if value == "" else value for value in table.typed[:, position]]
        if len({type(value) for value in values if value is not None}) == 1:
            return pa.array(values)
    return pa.array(table.cells.iloc[:, position])


def _workbook(table: Table, header: list[str], added: list[pd.Series]) -> bytes:
    columns = [_sheet_column(table, position) for position in range(len(table.header))]
    columns += [cells.astype(object).fillna("").tolist() for cells in added]
    content = io.BytesIO()
    try:
        with TemporaryDirectory(prefix="tsvm-", ignore_cleanup_errors=True) as scratch:
            options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
            options["default_date_format"] = "yyyy-mm-dd hh:mm:ss"
            with Workbook(content, options) as book:
                _write_sheet(book, [header, *zip(*columns, strict=True)])
    except (OSError, exceptions.FileCreateError):
        raise OSError("Cannot write the workbook: the temporary folder is full") from None
    return content.getvalue()


def _write_sheet(book: Workbook, rows: list[Any]) -> None:
    sheet = book.add_worksheet()
    formats = {kind: book.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()}
    formats[pd.Timedelta] = formats[dt.timedelta]
    for row, values in enumerate(rows):
        for column, value in enumerate(values):
            if not isinstance(value, str):
                sheet.write(row, column, value, formats.get(type(value)))
            elif value:  # `write` would take some text for a formula or a link
                sheet.write_string(row, column, value)


def _sheet_column(table: Table, position: int) -> list[Any]:
    texts = table.cells.iloc[:, position].tolist()
    values = texts if table.typed is None else table.typed[:, position].tolist()
    if table.arrow is not None:
        with suppress(OverflowError):  # a date beyond the year 9999
            values = table.arrow.column(position).to_pylist()
    return list(map(_sheet_value, values, texts))


def _sheet_value(value: Any, text: str) -> Any:
    """The value, or its text where a workbook cannot hold it exactly."""
    if isinstance(value, float):
        return _ExactFloat(value) if math.isfinite(value) else text
    if isinstance(value, int):  # a workbook would round a long identifier
        return value if abs(value) < 1e15 else text
    if not isinstance(value, tuple(_TIME_FORMATS)):
        return text
    # Workbooks know no time zones, no days before 1900, and nothing below a millisecond.
    is_too_old = isinstance(value, dt.date) and value.year <= 1900
    is_too_fine = re.search(r"\.\d{3}0*[1-9]", f"{value} {text}")
    return text if getattr(value, "tzinfo", None) or is_too_old or is_too_fine else value


class _ExactFloat(float):
    """xlsxwriter formats a number with 16 digits, and a float can need 17."""

    def __format__(self, _: str) -> str:
        return repr(self)
