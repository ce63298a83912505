"""The three columns that labelling adds, and how to know them again in the next round."""

import re
from dataclasses import dataclass, field

import pandas as pd

from tsvm_lib.tables.spellings import fold

ADDED = ["predicted", "confidence", "review"]
LABEL_NEXT, CHECK, DOUBTFUL = MARKS = "label next", "check", "doubtful"  # the values of `review`
OURS = "tsvm "  # goes before a name that one of the user's own columns has, as `review` may
KEPT = "previous "  # goes before the name of an earlier result that must not be replaced
_NAME = f"({OURS})*({'|'.join(ADDED)})"
_CONFIDENCE = r"|[01]([.,][0-9]{1,4})?"


@dataclass
class EarlierResults:
    """columns : all that earlier runs added. None of them is a feature.
    latest : the last run's, under the names in ADDED.
    replaced : those of the latest that surely hold nothing of the user's.
    """

    columns: set[str] = field(default_factory=set)
    latest: dict[str, str] = field(default_factory=dict)
    replaced: set[str] = field(default_factory=set)


def earlier_results(cells: pd.DataFrame) -> EarlierResults:
    """A name alone proves nothing: its column must be in the others' company, or hold our marks."""
    found = [name for name in cells if re.fullmatch(_NAME, fold(name))]
    by_kind = {fold(name).split()[-1]: name for name in sorted(found, key=len)}  # OURS wins
    has_pair = "predicted" in by_kind and "confidence" in by_kind
    latest = {kind: by_kind[kind] for kind in ADDED[:2] if has_pair}
    replaced = set()
    if review := by_kind.get("review"):
        is_mark = is_one_of(cells[review], *MARKS)
        has_only_marks = (is_mark | is_one_of(cells[review], "")).all()
        if (is_mark.any() and has_pair) or (has_only_marks and (is_mark.any() or has_pair)):
            latest["review"] = review
            if has_only_marks:  # or the user has written notes among them
                replaced.add(review)
            if has_pair and cells[latest["confidence"]].str.fullmatch(_CONFIDENCE).all():
                replaced |= {latest["predicted"], latest["confidence"]}
    kept = [name for name in cells if latest and re.fullmatch(f"({KEPT})+{_NAME}", fold(name))]
    return EarlierResults({*latest.values(), *kept}, latest, replaced)


def is_one_of(cells: pd.Series, *marks: str) -> pd.Series:
    return cells.str.strip().str.lower().isin(marks)


def output_names(
    header: dict[str, str], earlier: EarlierResults
) -> tuple[dict[str, str], list[str]]:
    """What to call the table's columns that stay, and the ADDED ones.

    header : each column's name as it was written.
    """
    staying = {name: written for name, written in header.items() if name not in earlier.replaced}
    for name in set(earlier.latest.values()) - earlier.replaced:
        staying[name] = KEPT + name
        while staying[name] in header:
            staying[name] = KEPT + staying[name]
    taken, added = set(map(fold, staying.values())), []
    for name in ADDED:
        while name in taken:
            name = OURS + name
        added.append(name)
    return staying, added
