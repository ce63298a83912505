"""Reading the text in a cell as a number, or as a time."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

EMPTY = ["", "?"]
# These mean "missing" among numbers and dates only: NA is also North America.
NO_VALUE = [*EMPTY, "na", "n/a", "#n/a", "nan", "null", "none", "-", "."]

# Patterns spell out [0-9] and spaces: with \d or \s, pandas leaves Arrow for a slow Python loop.
_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
NUMBER = {  # by decimal mark; the other mark may group the thousands
    ".": rf"[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:,[0-9]{{3}})+)(?:\.[0-9]*)?|\.[0-9]+){_EXPONENT}",
    ",": rf"[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:\.[0-9]{{3}})+)(?:,[0-9]+)?|,[0-9]+){_EXPONENT}",
}
CURRENCY = "R?[$€£¥₹₽₩₪₺]|USD|EUR|GBP|CHF"
_DAY_MONTH_YEAR = r"^([0-9]{1,2})[-/. ]([0-9]{1,2})[-/. ]([0-9]{2,4})"  # in some order
_AS_MONTH_FIRST = {"mdy": r"\1/\2/\3", "dmy": r"\2/\1/\3", "ymd": r"\2/\3/\1"}
# pandas would also make dates of codes such as T45 and 1-50, so it sees only these forms.
_DATE = (
    rf"{_DAY_MONTH_YEAR}.*|[0-9]{{4}}(?:[-/. ][0-9]{{1,2}}.*|-?Q[1-4])|[0-9]{{1,2}}[-/][0-9]{{4}}"
    r"|.{0,16}(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).{0,14}[0-9]{2}.{0,24}"
    r"|[0-9]{1,2}[0-9:.]* ?[ap]\.?m\.?|[0-9]{2}:[0-9:.]+(?:Z|[-+][0-9:]+)|[0-9]{8}T[0-9]{4}.*"
)
_DURATION = (
    r"-?(?:[0-9]+ days?,? )?[0-9]+:[0-9]{2}(?::[0-9]{2})?(?:\.[0-9]+)?|PT?[0-9][0-9.DTHMS]*[DHMS]"
    r"|(?:[0-9.]+ ?(?:days?|h|hr|hours?|m|min|minutes?|s|sec|seconds?|ms) ?)+"
)


def decimal_mark(bare: pd.Series) -> str | None:
    """The mark that most of these cells prove: 1,5 proves a comma, but 1,500 proves nothing."""
    point, comma = (int(bare.str.fullmatch(NUMBER[mark]).sum()) for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def parse_numbers(cells: pd.Series, decimal: str | None = ".") -> pd.Series:
    """Read each cell as a finite number, or else as NaN.

    `decimal` settles a column whose own cells do not show which mark is the decimal one.
    """
    if decimal == "." or (decimal == "," and not cells.str.contains(".", regex=False).any()):
        with suppress(pa.ArrowInvalid):  # clean columns, by far the commonest, need no patterns
            return as_floats(cells if decimal == "." else cells.str.replace(",", "."))
    bare = bare_numbers(cells)
    mark = decimal_mark(bare) or decimal or _either_mark(bare)
    valid = bare.where(bare.str.fullmatch(NUMBER[mark]))
    return as_floats(valid.str.replace("," if mark == "." else ".", "").str.replace(mark, "."))


def bare_numbers(cells: pd.Series) -> pd.Series:
    """Take off what people put round a number: currency, per cent, grouping spaces, brackets."""
    text = pd.Series(pc.utf8_normalize(pa.array(cells), "NFKC"), dtype="str", name=cells.name)
    text = text.set_axis(cells.index).str.replace(f"{CURRENCY}|%", "", regex=True).str.strip()
    text = text.str.replace("[\N{MINUS SIGN}\N{EN DASH}]", "-", regex=True)
    grouped = text.str.fullmatch(r"[(+-]?[0-9]{1,3}(?:[ '’][0-9]{3})+(?:[.,][0-9]+)?[)-]?")
    text[grouped] = text[grouped].str.replace("[ '’]", "", regex=True)
    return text.str.replace(r"^(?:\(([0-9.,]+)\)|([0-9.,]+)-)$", r"-\1\2", regex=True)


def _either_mark(bare: pd.Series) -> str:
    """Choose a mark when nothing shows which is meant, provided that the choice is harmless."""
    numbers = bare[bare.str.fullmatch(NUMBER["."])]
    shapes = numbers.str.replace(r"[^.,]", "", regex=True)
    # If all cells have the same mark, the two readings differ by a factor, which scaling removes.
    if shapes.nunique() > 1 and len(numbers) > len(bare) / 2:
        row = (shapes != "").idxmax()
        raise ValueError(
            f"Column {bare.name!r}, row {row}: the mark in {bare[row]!r} may be a decimal mark "
            "or may group thousands. Say which mark is decimal with --decimal . or --decimal ,"
        )
    return "," if (shapes == ",").any() else "."


def as_floats(cells: pd.Series) -> pd.Series:
    """Plain numbers, with NaN for an empty or infinite one. Anything else raises ArrowInvalid."""
    text = pa.array(cells)
    values = pc.if_else(pc.equal(text, ""), None, text).cast(pa.float64()).to_numpy(False)
    return pd.Series(np.where(np.isfinite(values), values, np.nan), index=cells.index)


def parse_times(cells: pd.Series, order: str) -> pd.Series:
    """Read dates, times of day or durations as a number of days, and other cells as NaN."""
    text, day = _without_weekday(cells), pd.Timedelta(days=1)
    text = text.str.replace("^([A-Za-z]{3}-[0-9]{2})$", r"1-\1", regex=True)  # Excel's month
    durations = text[text.str.fullmatch(_DURATION)]
    dates = text[text.str.fullmatch(_DATE, case=False)]
    if len(durations) > len(dates):
        # Beside 1:02:10, 59:30 is minutes and seconds. On their own, the unit only scales them.
        in_full = durations.str.replace(r"^(-?)([0-9]+:[0-9.]+)$", r"\g<1>0:\2", regex=True)
        return (pd.to_timedelta(in_full, errors="coerce") / day).reindex(cells.index)
    dates = dates.str.replace(_DAY_MONTH_YEAR, _AS_MONTH_FIRST[order], regex=True)
    dates = dates.str.replace(r"^([0-9]+)/([0-9]+)/([0-9]{4})", r"\3-\1-\2", regex=True)  # faster
    moments = pd.to_datetime(dates, format="mixed", errors="coerce", utc=True)
    moments = moments[moments.dt.year > 1]  # year 1 stands for no year, as in 22 March
    return ((moments - pd.Timestamp("1970", tz="UTC")) / day).reindex(cells.index)


def date_order(cells: pd.Series, usual: str | None = None) -> str | None:
    """The order that dates such as 03/04/05 prove, or else the `usual` one. None if any will do.

    A field that goes past 12 is not the month. With dots, it never comes first.
    """
    dates = _without_weekday(cells)
    dates = dates[dates.str.match(_DAY_MONTH_YEAR)].drop_duplicates()
    first, second, third = (f for _, f in dates.str.extract(_DAY_MONTH_YEAR).astype(int).items())
    if (first == second).all() or ((np.maximum(first, second) > 31).all() and third.max() > 31):
        return usual  # or these are codes, which pandas will not take for dates
    if usual == "ymd" and third.max() <= 31:  # a few such dates would pass for day-first ones
        return usual
    is_year_last = third.max() > 31 or third.nunique() <= max(first.nunique(), second.nunique())
    is_day_first = first.max() > 12 or dates.str.match(r"[0-9]+\.").all()
    if is_year_last and is_day_first != (second.max() > 12):
        return "dmy" if is_day_first else "mdy"
    if usual:
        return usual
    row = (first != second).idxmax()
    raise ValueError(
        f"Column {dates.name!r}, row {row}: {dates[row]!r} may have the day or the month first, "
        "or the year. Say which with --date-order dmy, mdy or ymd, or name the column in --ignore"
    )


def _without_weekday(cells: pd.Series) -> pd.Series:
    return cells.str.strip().str.replace(
        "^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? ", "", regex=True
    )
