"""Turn bytes into text, and delimited text into rows of cells."""

import codecs
import csv
import io
import re
from itertools import islice
from typing import Any

import chardet
import clevercsv
import pyarrow as pa
import pyarrow.compute as pc

from tsvm_lib.tables.table import LIMITS

# A table of numbers has too few letters to tell code pages apart, so one is on offer.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
BATCH_ROWS = 250  # as Python strings, all rows at once would take ten times the file's size
MAX_LINES_OF_A_CELL = 5  # more lines than this, each shaped like a row, are rows


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    if not encoding:
        guess = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
        encoding = guess["encoding"]
    if encoding is None:
        raise ValueError("The file is not CSV, TSV, xlsx, Parquet or svmlight text")
    try:
        return data.decode(encoding).removeprefix("\ufeff"), codecs.lookup(encoding).name
    except (UnicodeError, LookupError) as error:
        raise ValueError(f"Cannot read the text ({error}): name its --encoding") from None


def detect_delimiter(text: str, name: str) -> str:
    sample = "".join(text[:30_000].replace("\0", "").splitlines(keepends=True)[:200])
    offered = "\t" if ".tsv" in name.lower() and "\t" in sample else ",;\t|"
    lines = [line for line in sample.splitlines() if line]
    offered = "".join(c for c in offered if all(c in line for line in lines)) or offered
    if sample.startswith('"') or not set(offered) & set(sample):
        offered += " "  # as R writes. Elsewhere the spaces inside dates and texts would mislead
    dialect = clevercsv.Detector().detect(sample, delimiters=offered)
    return dialect.delimiter if dialect and dialect.delimiter else ","


def split(text: str, delimiter: str, quotes: str | None) -> pa.LargeListArray:
    """Unless `quotes` says "csv" or "text", they are text in a file that does not use quoting."""
    try:
        rows = _rows(text, delimiter, quoting=quotes != "text")
    except csv.Error as error:
        if quotes or _uses_quoting(text, delimiter):
            raise ValueError(f"{error}. If quotes are part of the cells: --quotes text") from None
        return _rows(text, delimiter, quoting=False)

    # Two lone quotes also make a valid cell, which swallows the rows between them.
    is_spanning = pc.match_substring_regex(rows.values, r"[\r\n](.*[\pL\pN]|$)|\t.*[\r\n]")
    spanning = rows.values.filter(is_spanning)
    n_suspects = pc.match_substring(spanning, delimiter).true_count
    if quotes or not n_suspects:
        return rows
    lines = _rows(text, delimiter, quoting=False)
    are_like_rows = not pc.is_in(lines.value_lengths(), rows.value_lengths()).false_count
    are_many = len(lines) - len(rows) >= MAX_LINES_OF_A_CELL * n_suspects
    if not are_like_rows or (not are_many and _uses_quoting(text, delimiter)):
        return rows
    if (are_many or delimiter == "\t") and not text.startswith('"'):
        return lines
    cell = spanning[0].as_py()[:60]
    raise ValueError(f"{cell!r} may be one cell (--quotes csv) or several rows (--quotes text)")


def _rows(text: str, delimiter: str, quoting: bool) -> pa.LargeListArray:
    # Spaces belong to their cells, unless the file puts one before its opening quotes.
    spaced = f'{delimiter} "' in text and not re.search(rf'{re.escape(delimiter)}[^ \r\n]*"', text)
    csv.field_size_limit(LIMITS["bytes"])
    form: Any = {"quotechar": '"' if quoting else None, "skipinitialspace": quoting and spaced}
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True, **form)
    batches = [pa.array([], pa.large_list(pa.large_string()))]
    try:
        while batch := list(islice(reader, BATCH_ROWS)):
            batches.append(pa.array(batch, batches[0].type))
    except csv.Error:
        raise csv.Error(f"A quote by line {reader.line_num} is stray or unclosed") from None
    return pa.concat_arrays(batches)


def _uses_quoting(text: str, delimiter: str) -> bool:
    """Whether most quotes belong to cells that are quoted within one line."""
    inside = rf"[^{re.escape(delimiter)}\r\n]"
    quoted = re.findall(rf'(?<!{inside})"(?:[^"\r\n]++|"")*+"(?!{inside})', text)
    return "".join(quoted).count('"') > text.count('"') / 2
