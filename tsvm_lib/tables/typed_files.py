"""Read the tables whose cells have types: xlsx, Parquet and data frames."""

import re
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from tsvm_lib.tables.layout import HEADER_SEARCH_ROWS, table_from_rows
from tsvm_lib.tables.spellings import fold
from tsvm_lib.tables.table import LIMITS, Options, Table, check_size, listing, unique_names


def read_workbook(path: Path, target: str | None, given: Options) -> Table:
    """Read the named sheet, or else the first visible one that has the target."""
    sheet = given.sheet
    try:
        _check_workbook_size(path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if sheet is not None and sheet not in book.sheet_names:
            raise ValueError(f"No sheet {sheet!r}. The sheets are {listing(book.sheet_names)}")
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        name = sheet or max(
            visible or book.sheet_names, key=lambda n: _sheet_score(book, n, target)
        )
        values = _sheet_values(book, name)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"Not a readable xlsx workbook: {error}") from None
    is_number = np.vectorize(type, [object])(values) == float  # noqa: E721
    table = table_from_rows(path, _rows_as_text(values, is_number), target, given.header_row)
    kept = table.cells.index - 1, slice(len(table.header))
    table.typed, table.is_number = values[kept], is_number[kept]
    if sheet is None and len(visible) > 1:
        table.notes.append(f"Read sheet {name!r} of {listing(visible)}; --sheet chooses another.")
    return table


def read_parquet(path: Path) -> Table:
    """Read a Parquet file, keeping its schema for the output."""
    try:
        with pq.ParquetFile(path) as file:
            n_rows, n_columns = file.metadata.num_rows, file.metadata.num_columns
            check_size(rows=n_rows, columns=n_columns, cells=n_rows * n_columns)
            arrow = file.read()
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"Not a readable Parquet file: {' '.join(str(error).split())}") from None
    if not n_rows:
        raise ValueError("The file has a header but no data rows")
    return _table_from_arrow(path, arrow)


def table_from_frame(frame: pd.DataFrame, options: Options | None = None) -> Table:
    """A data frame, as if it had been saved as Parquet. Its rows are numbered from 1."""
    check_size(rows=len(frame), columns=frame.shape[1], cells=frame.size)
    if frame.empty:
        raise ValueError(f"The table is empty: its shape is {frame.shape}")
    columns = []
    for _, values in frame.items():
        try:
            columns.append(pa.array(values, from_pandas=True))
        except pa.ArrowException:  # values of several types
            columns.append(pa.array(values.astype("str")))
    table = _table_from_arrow(Path("data frame"), pa.table(columns, list(map(str, frame.columns))))
    table.take_options(options or Options())
    return table


def _table_from_arrow(path: Path, arrow: pa.Table) -> Table:
    texts = pa.table([_column_as_text(c) for c in arrow.columns], unique_names(arrow.column_names))
    cells = texts.to_pandas().set_axis(pd.RangeIndex(1, len(arrow) + 1))
    is_text = ["string" in str(kind) or pa.types.is_nested(kind) for kind in arrow.schema.types]
    is_number = ~np.broadcast_to(is_text, cells.shape)
    return Table(path, cells, arrow.column_names, is_number=is_number, arrow=arrow)


def _sheet_values(book: CalamineWorkbook, name: str) -> np.ndarray:
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    values = np.array(sheet.to_python(skip_empty_area=False), dtype=object, ndmin=2)
    # A cell that is merged down several rows is stored once, but belongs to them all.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        span = values[top : bottom + 1, left : left + 1]
        span[1:] = span[:1]
    return values


def _rows_as_text(values: np.ndarray, is_number: np.ndarray) -> pa.LargeListArray:
    """Arrow spells numbers much faster than Python, but gives long ones an exponent."""
    floats = np.where(is_number, values, 0).astype(float)
    is_other = ~is_number | (abs(floats) >= 1e9)
    # A workbook stores 12 as 12.0.
    others = [v if type(v) is str else str(v).removesuffix(".0") for v in values[is_other]]
    texts = pa.array(floats.ravel()).cast(pa.large_string())
    texts = pc.replace_with_mask(texts, is_other.ravel(), pa.array(others, pa.large_string()))
    return pa.LargeListArray.from_arrays(np.arange(len(values) + 1) * values.shape[1], texts)


def _sheet_score(book: CalamineWorkbook, sheet: str, target: str | None) -> tuple[bool, bool]:
    """Whether the sheet names the target, and whether it has room for a table at all."""
    if len(book.sheet_names) == 1:
        return True, True  # nothing to compare, so save reading it twice
    top = book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(nrows=HEADER_SEARCH_ROWS)
    words = {fold(str(value)) for row in top for value in row}
    return target is not None and fold(target) in words, len(top) > 1 and len(top[0]) > 1


def _check_workbook_size(path: Path) -> None:
    """A small file can unpack into a huge sheet, since a far-off value makes all cells up to it."""
    with zipfile.ZipFile(path) as archive:
        check_size(bytes=sum(member.file_size for member in archive.infolist()))
        for member in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(member) as xml:
                start = xml.read(4096)
                # The declared extent may be missing, and it counts cells that only have a colour.
                declared = re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', start)
                if not 0 < _area(declared) <= LIMITS["cells"]:
                    filled = re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*><[^/]', start + xml.read())
                    check_size(cells=_area(filled))


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    """How many cells it takes to reach all of these, each given by its letters and its row."""
    _, last = max(((len(letters), letters) for letters, _ in cells), default=(0, b""))
    width = sum((code - 64) * 26**i for i, code in enumerate(last[::-1]))  # A is 1
    return width * max((int(row) for _, row in cells), default=0)


def _column_as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(column.type):
        column = pa.chunked_array([pa.array(column.to_numpy(), from_pandas=True)])  # NaN is empty
    try:
        return column.cast(pa.large_string()).fill_null("")
    except pa.ArrowException:  # lists, records and raw bytes
        return pa.chunked_array([["" if v is None else str(v) for v in column.to_pylist()]])
