"""A table as the user saved it, and the limits on its size."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tsvm_lib.tables.cells import bare_numbers, decimal_mark
from tsvm_lib.tables.results import EarlierResults, earlier_results
from tsvm_lib.tables.spellings import fold

LIMITS = {"bytes": 1_000_000_000, "rows": 2_000_000, "columns": 20_000, "cells": 50_000_000}
LIMITS |= {"features": 20_000_000, "numbers": 250_000_000}  # in svmlight text; once encoded
ROLES = ["numeric", "categorical", "text", "ignore"]
CHOICES = {"quotes": ["csv", "text"], "decimal": [".", ","], "date_order": ["dmy", "mdy", "ymd"]}
CHOICES["letter_case"] = ["keep", "ignore"]


@dataclass(frozen=True)
class Options:
    """What the user says about a file. Each settles something that the file may leave in doubt."""

    sheet: str | None = None
    header_row: int | None = None
    encoding: str | None = None
    delimiter: str | None = None
    quotes: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    letter_case: str | None = None

    def __post_init__(self) -> None:
        if self.delimiter and not re.fullmatch(r'[^0-9a-zA-Z.+"\r\n-]', self.delimiter):
            raise ValueError(f"The delimiter is one character such as ;, not {self.delimiter!r}")
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise ValueError(f"{name} must be one of {listing(choices)}, not {value!r}")


@dataclass
class Table:
    """Every non-empty row below a file's header, with nothing interpreted yet."""

    path: Path
    cells: pd.DataFrame  # all text, under unique names; the index is the row's number in the file
    header: list[str]  # the column names exactly as written
    notes: list[str] = field(default_factory=list)  # what was dropped or assumed
    options: Options = Options()
    encoding: str | None = None  # text files only. Output in the same form opens as the input did
    delimiter: str = ","
    newline: str = "\r\n"
    decimal: str | None = "."  # how to read 1.234 and 1,234; None if the file does not say
    is_number: np.ndarray | None = None  # xlsx and Parquet only: the cells stored as numbers
    typed: np.ndarray | None = None  # xlsx only: the cells' own values
    arrow: pa.Table | None = None  # Parquet only: the file with its schema
    matrix: Any = None  # svmlight only: the sparse features

    def take_options(self, options: Options) -> None:
        self.options, self.decimal = options, options.decimal or self._proven_decimal()

    def _proven_decimal(self) -> str | None:
        """The decimal mark that the first rows' text proves. If nothing is in doubt, the point."""
        top = self.cells.head(500).to_numpy()
        top = top.ravel() if self.is_number is None else top[~self.is_number[:500]]
        sample = pd.Series(top[:50_000], dtype="str")
        # A workbook holds numbers as text when their marks were foreign to it.
        marks = "," if self.is_number is None else "[.,]"
        in_doubt = self.delimiter == ";" or sample.str.fullmatch(rf"-?\d+{marks}\d+").any()
        return decimal_mark(bare_numbers(sample)) or (None if in_doubt else ".")

    def has_column(self, name: str) -> bool:
        return name in self.cells or fold(name) in self._folded_header

    @cached_property
    def _folded_header(self) -> list[str]:
        return [fold(written) for written in self.header]

    def column(self, name: str) -> str:
        """Find the column that the user means, whatever the spaces and letter case."""
        names, wanted = list(self.cells.columns), fold(name)
        matches = [n for n, raw in zip(names, self._folded_header, strict=True) if raw == wanted]
        if len(matches) == 1:
            return matches[0]
        if name in names and [raw.strip() for raw in self.header].count(name) <= 1:
            return name
        if matches:
            raise ValueError(f"{len(matches)} columns are called {name!r}: rename all but one")
        near = get_close_matches(wanted, names, n=1)
        hint = f" Did you mean {near[0]!r}?" if near else ""
        raise ValueError(f"There is no column {name!r}.{hint} The columns are {listing(names)}")

    def only(self, names: list[str]) -> "Table":
        """A copy with only these columns."""
        kept = self.cells.columns.get_indexer(names).tolist()
        return replace(
            self,
            cells=self.cells[names],
            header=[self.header[position] for position in kept],
            is_number=None if self.is_number is None else self.is_number[:, kept],
            typed=None if self.typed is None else self.typed[:, kept],
            arrow=None if self.arrow is None else self.arrow.select(kept),
        )

    def for_reading(self, name: str) -> pd.Series:
        """A column, in which the cells stored as numbers have the decimal mark of the others."""
        if self.is_number is None or self.decimal != ",":
            return self.cells[name]
        cells, position = self.cells[name], self.cells.columns.get_loc(name)
        return cells.mask(self.is_number[:, position], cells.str.replace(".", ","))

    def repeats_of_header(self) -> pd.Index:
        """The rows in which the header comes again, as in files that were joined."""
        alike = self.cells[self.cells.iloc[:, 0].str.lstrip("\ufeff") == self.header[0]]
        own = [i for i, name in enumerate(self.cells) if i and not self.is_earlier_output(name)]
        return alike.index[(alike.to_numpy() == np.array(self.header, object))[:, own].all(axis=1)]

    def is_earlier_output(self, name: str) -> bool:
        """Whether an earlier run added this column: people label a few more rows and run again."""
        return name in self.earlier.columns

    @cached_property
    def earlier(self) -> EarlierResults:
        return earlier_results(self.cells)

    def last_column(self) -> str:
        """The user's own last column: not an earlier result, nor an index that pandas saved."""
        saved = self.arrow.schema.pandas_metadata if self.arrow is not None else None
        index = (saved or {}).get("index_columns", [])
        own = [n for n in self.cells if n not in index and not self.is_earlier_output(n)]
        last = (own or self.cells.columns)[-1]
        if not self.header[self.cells.columns.get_loc(last)].strip():
            raise ValueError(f"The last column has no name: add column names, or --target {last!r}")
        return last

    def resolve(self, roles: Mapping[str, str] | None) -> dict[str, str]:
        """The same roles, with the user's names replaced by the columns that they mean."""
        if unknown := sorted(set((roles or {}).values()) - set(ROLES)):
            raise ValueError(f"Unknown role {listing(unknown)}. The roles are {listing(ROLES)}")
        return {self.column(name): role for name, role in (roles or {}).items()}


def unique_names(header: Sequence[str]) -> list[str]:
    """Trim the names, name the unnamed columns, and number any repeats."""
    names: dict[str, None] = {}
    for position, written in enumerate(header, start=1):
        name = written.strip() or f"column {position}"
        while name in names:
            name += f" ({position})"
        names[name] = None
    return list(names)


def check_size(**sizes: int) -> None:
    """Refuse a table that is past one of the LIMITS."""
    for unit, size in sizes.items():
        if size > LIMITS[unit]:
            raise ValueError(f"The table has {size:,} {unit}, past the limit of {LIMITS[unit]:,}")


def listing(items: Sequence[Any], limit: int = 8) -> str:
    """Quote a few items on one line, and count the rest."""
    shown = ", ".join(repr(item[:40] if isinstance(item, str) else item) for item in items[:limit])
    return shown + (f" and {len(items) - limit:,} more" if len(items) > limit else "")


def rows_listing(rows: Collection[int]) -> str:
    """Name a few rows: 'row 3', or 'rows 3, 4'."""
    return ("row " if len(rows) == 1 else "rows ") + listing([int(row) for row in rows])
