"""The public readers: a file in, its cells or its features and labels out."""

import re
import warnings
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from tsvm_lib.tables.encoder import TableEncoder
from tsvm_lib.tables.features import encode_features
from tsvm_lib.tables.layout import table_from_rows
from tsvm_lib.tables.svmlight import SVMLIGHT_START, read_svmlight, restore_matrix
from tsvm_lib.tables.table import LIMITS, Options, Table, check_size
from tsvm_lib.tables.target import read_target
from tsvm_lib.tables.text_files import decode, detect_delimiter, split
from tsvm_lib.tables.typed_files import read_parquet, read_workbook


def read_table(path: str | PathLike[str], target: str | None = None, **options: Any) -> Table:
    """Read CSV, TSV, xlsx, Parquet or svmlight text, with every cell as the text that was saved.

    The format is told from the content. `target`, the name of any column, helps to find the
    header below title rows. `options` are the fields of `Options`.
    """
    path, given = Path(path), Options(**options)
    check_size(bytes=path.stat().st_size)
    with path.open("rb") as file:
        signature = file.read(5)
    if re.match(rb"PAR1(?![\w,;|\t])", signature):  # PAR1 may also begin a column's name
        table = read_parquet(path)
    elif signature.startswith(b"PK\x03\x04"):
        table = read_workbook(path, target, given)
    elif signature.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("This is an old or password-protected workbook: save it as plain xlsx")
    else:
        table = _read_text(path, signature, target, given)
    table.take_options(given)
    restore_matrix(table)
    return table


def _read_text(path: Path, signature: bytes, target: str | None, given: Options) -> Table:
    with pa.input_stream(path, {b"\x1f\x8b\x08": "gzip", b"BZh": "bz2"}.get(signature[:3])) as file:
        data = file.read(LIMITS["bytes"] + 1)
    check_size(bytes=len(data))
    text, encoding = decode(data, given.encoding)
    check_size(rows=max(text.count("\n"), text.count("\r")) - 1)
    if SVMLIGHT_START.match(text):
        return read_svmlight(path, text)
    delimiter = given.delimiter or detect_delimiter(text, path.name)
    check_size(cells=text.count(delimiter))
    table = table_from_rows(path, split(text, delimiter, given.quotes), target, given.header_row)
    table.encoding, table.delimiter = encoding, delimiter
    table.newline = "\r\n" if "\r" in text else "\n"
    if encoding == "cp1252" and not given.encoding:
        table.notes.append("Read the text as cp1252. If letters look wrong, pass --encoding.")
    return table


def load_table(
    path: str | PathLike[str],
    target: str | None = None,
    *,
    unlabelled: str | None = None,
    **reading: Any,
) -> tuple[Any, np.ndarray]:
    """Return (X, y) for the rows of data: features, and class names with None for no label.

    The target is the last column by default. X is dense, except for sparse svmlight files.
    Doubts about the data come as warnings. `reading` holds arguments of `read_table`.
    """
    return encode_table(read_table(path, target, **reading), target, unlabelled)


def encode_table(
    table: Table, target: str | None = None, unlabelled: str | None = None
) -> tuple[Any, np.ndarray]:
    """`load_table` for a table that is already read."""
    labels = read_target(table, target, unlabelled)
    labels.require_two_classes()
    features = encode_features(table, labels, TableEncoder())
    for note in labels.notes + features.notes:
        warnings.warn(note, stacklevel=3)
    return features.X[features.is_data], labels.y[features.is_data]
