"""Decide what a column holds: numbers, times, vectors, categories, text, or nothing of use."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tsvm_lib.tables.cells import CURRENCY, EMPTY, NO_VALUE, date_order, parse_numbers, parse_times
from tsvm_lib.tables.spellings import fold, group_spellings, merge
from tsvm_lib.tables.table import Table, listing, rows_listing
from tsvm_lib.text.tfidf import UNSPACED

MAX_CATEGORIES = 100  # each is a feature, and a rarer one tells of few rows
_BOUND = r"^ *(?:[<>]=?|[≤≥~≈])|\+ *$"
_WITH_UNIT = r"^[^0-9A-Za-z]*[0-9][0-9.,]*( ?[^-+/: 0-9.,][^ ]{0,11}) *$"
_ID_NAME = r"(.*[\W_])?(id|uuid|guid)|id[ _]\w+"
_ROW_NAME = r"index|key|row|record|serial|#|.*(id|no\.?|nr\.?|number)"
_TIME_NAME = r"(.*[\W_])?(year|yr|month|week|day|date|hour|time|age)s?([\W_].*)?"


@dataclass
class Column:
    """A column's role, and its values as that role reads them."""

    role: str  # numeric, date, categorical, text or ignore
    action: str  # what becomes of it, for the user
    values: Any = None  # a series, or a frame for vectors; NaN where a cell says nothing
    notes: list[str] = field(default_factory=list)
    unit: str = ""  # of numbers, if the cells name one
    date_order: str | None = None  # of dates, if it matters

    def has_value(self) -> np.ndarray:
        return pd.notna(self.values.to_numpy()).reshape(len(self.values), -1).any(axis=1)


def read_column(table: Table, name: str, role: str | None = None) -> Column:
    """Read a column in the given role, or in the one that its cells suggest."""
    cells = table.for_reading(name)
    if role == "ignore" or (role is None and table.is_earlier_output(name)):
        return Column("ignore", f"left out ({'as asked' if role else 'an earlier result'})")
    if role in (None, "numeric") and cells.str.contains("[0-9０-９]").any():
        for read in (read_numbers, read_times, read_vectors):
            if found := read(cells, table, is_asked=role == "numeric"):
                return found
    if role == "numeric":
        raise ValueError(f"Column {name!r} is named in --numeric, but no cell holds a number")
    cells = cells.mask(cells.str.strip().isin(EMPTY))
    if role is None and _is_identifier(cells.dropna(), table):
        return Column("ignore", "left out (an identifier)")
    if role == "text" or (role is None and _is_text(cells.dropna())):
        return Column("text", "", cells)  # the encoder says what it did
    return _categories(cells.fillna(""), table.options.letter_case)


def read_vectors(cells: pd.Series, table: Table, is_asked: bool) -> Column | None:
    """Lists of numbers, such as embeddings: [0.1, 0.2]."""
    lists = cells[~cells.isin(["", "[]"])]
    if not lists.str.fullmatch(r"[\[{](?:[-+0-9.,eE \r\n]|nan|None)+[\]}]").all():
        return None
    parts = pc.ascii_split_whitespace(pa.array(lists.str.replace(",", " ").str.strip("[]{} ")))
    if len(lengths := pc.list_value_length(parts).unique()) > 1:
        return Column("ignore", "left out (lists of unequal length; --text reads them as words)")
    numbers = parse_numbers(pd.Series(pc.list_flatten(parts), dtype="str")).to_numpy()
    vectors = pd.DataFrame(numbers.reshape(len(lists), -1), lists.index).reindex(cells.index)
    return Column("numeric", f"{lengths[0]} features, scaled", vectors)


def read_numbers(cells: pd.Series, table: Table, is_asked: bool) -> Column | None:
    numbers = exact = parse_numbers(cells, table.decimal)
    unparsed, notes, unit = _unparsed_cells(cells, numbers), [], ""
    if len(unparsed):  # they may be numbers with a unit, as in 12 kg, or bounds, as in <10
        units = unparsed.head(100).str.extract(_WITH_UNIT)[0].dropna().unique()
        unit = units[0] if len(units) == 1 and len(unparsed) > numbers.count() else ""
        text = cells.str.strip().str.removesuffix(unit)
        numbers = parse_numbers(text.str.replace(_BOUND, "", regex=True), table.decimal)
        is_bound = text.str.contains(_BOUND) & numbers.notna()
        exact, unparsed = numbers.mask(is_bound), _unparsed_cells(cells, numbers)
        notes += _note(cells[is_bound], "read as their bounds")
        notes += _note(unparsed, "not a number, so taken as missing")
        if not (is_asked or _mostly_parsed(exact, _unparsed_cells(cells, exact))):
            return None
    found = Column("numeric", "scaled", numbers, notes, unit.strip())
    if is_asked or not numbers.min() < numbers.max():
        return found if is_asked and numbers.count() else None
    are_whole = not np.any(numbers.to_numpy() % 1 > 0)
    if are_whole and _is_identifier(numbers.dropna().rename(cells.name), table):
        return Column("ignore", "left out (an identifier)")
    if len(set(re.findall(CURRENCY, "".join(cells.iloc[:: len(cells) // 1000 + 1].tolist())))) > 1:
        raise ValueError(f"Column {cells.name!r} mixes currencies: --numeric or --ignore it")
    # Codes have no order: A567 among 1234, or recurring postcodes with leading zeros.
    code = re.compile(r"(?=.*[A-Za-z])(?=.*\d)[-\w]+" if are_whole else r"[A-Z]+[\d.]+")
    has_codes = sum(bool(code.fullmatch(cell)) for cell in unparsed) > max(2, len(cells) / 50)
    has_zeros = are_whole and cells.str.match(" *0[0-9]{2}").any()
    return None if has_codes or (has_zeros and numbers.nunique() < len(cells) / 2) else found


def read_times(
    cells: pd.Series, table: Table, is_asked: bool, usual_order: str | None = None
) -> Column | None:
    order = table.options.date_order or date_order(cells, usual_order)
    days = parse_times(cells, order or "mdy")
    unparsed = _unparsed_cells(cells, days)
    if not (days.count() if is_asked else days.nunique() > 1 and _mostly_parsed(days, unparsed)):
        return None
    action = f"read as times, from {cells[days.idxmin()]} to {cells[days.idxmax()]}, and scaled"
    notes = _note(unparsed, "not a time, so taken as missing")
    return Column("date", action, days, notes, date_order=order)


def _categories(cells: pd.Series, letter_case: str | None) -> Column:
    groups = group_spellings(cells, letter_case)
    counts = merge(cells, groups)[0].value_counts()
    if len(counts) < 2:
        return Column("ignore", "left out (empty or constant)", notes=merge(cells, groups)[1])
    # Among many categories, one that occurs once says nothing about any other row.
    kept = counts.index[(counts > 1) | ((len(counts) <= 10) & (counts.index != ""))]
    if set(kept) <= {""}:
        return Column("ignore", "left out (no value occurs twice; --numeric or --text may read it)")
    kept = kept[:MAX_CATEGORIES]
    action = f"one-hot encoded, {len(counts):,} categories"
    if len(kept) < len(counts):
        action += f", of which the {len(kept)} commonest are kept"
    if "" in kept:
        action += f"; {counts['']:,} missing, as a category of their own"
    return Column("categorical", action, *merge(cells, {name: groups[name] for name in kept}))


def _is_text(present: pd.Series) -> bool:
    """Varied cells of three words or more, or of two that are drawn from a small vocabulary."""
    top = present.head(1000)
    length = top.str.count(f"[{UNSPACED}]|[^ ,;|፡{UNSPACED}]+").mean()
    vocabulary = set(" ".join(top.tolist()).split())
    is_varied = present.nunique() > min(20, len(present) / 2)
    return is_varied and (length >= 3 or len(vocabulary) < top.nunique() / 2)


def _is_identifier(present: pd.Series, table: Table) -> bool:
    """Whether the column's name says so and its values agree, or it counts the rows."""
    written = table.header[table.cells.columns.get_loc(present.name)]
    name = fold(re.sub(r"(?<=[a-z])(?=I[dD]$)", " ", written))  # customerId
    if re.fullmatch(_ID_NAME, name):
        return len(present) > 2 and present.nunique() > len(present) / 2
    if present.dtype.kind != "f" or len(present) < 8 or not present.is_unique or present.min() < 0:
        return False
    counts_rows = present.diff().median() == 1 and not re.fullmatch(_TIME_NAME, name)
    is_serial = re.fullmatch(_ROW_NAME, name) and np.ptp(present) < 2 * len(present)
    return bool(counts_rows or is_serial or re.fullmatch("|unnamed: 0|__index.*", name))


def _unparsed_cells(cells: pd.Series, values: pd.Series) -> pd.Series:
    """The cells that gave no value, though they do not say that the value is missing."""
    unread = cells[np.isnan(values.to_numpy())]
    return unread[~unread.str.strip().str.lower().isin(NO_VALUE)] if len(unread) else unread


def _mostly_parsed(values: pd.Series, unparsed: pd.Series) -> bool:
    """Unparsed cells are few, or are a few words, such as "not measured", among many values."""
    are_few = values.count() > len(unparsed) and len(unparsed) <= max(1, values.count() / 9)
    return are_few or values.nunique() > max(10, 3 * unparsed.nunique())


def _note(cells: pd.Series, what: str) -> list[str]:
    where = f"Column {cells.name!r}, {rows_listing(cells.index)}"
    return [f"{where}: {what}: {listing(cells.unique().tolist())}."] if len(cells) else []
