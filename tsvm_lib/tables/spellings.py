"""Which cells are plainly the same value, spelt in two ways."""

import re
import unicodedata
from collections import Counter, defaultdict

import pandas as pd

_PLAIN_LETTERS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # from full-width forms
_PLAIN_LETTERS |= dict.fromkeys(map(ord, "\0\u200b\ufeff"))  # type: ignore[arg-type]
_SHORT_WORDS = {"no", "ok", "ja", "si", "sí", "да"}
# +1 and 1.0 are 1, but 1,000 is not. Nor does a word's full stop count, or our apostrophe in '+ve.
_NEEDLESS = re.compile(r"^\+?(-?\d+)(?:[.,](?:00?|0{4,}))?$|(?<=[^\W\d])\.$|^'(?=[-+=@])")


def tidy(text: str) -> str:
    """Drop the differences that a reader cannot see: spacing, padding, Unicode form."""
    return " ".join(unicodedata.normalize("NFC", text.translate(_PLAIN_LETTERS)).split())


def fold(text: str) -> str:
    return tidy(text).lower()


def is_word(text: str) -> bool:
    """Letter case means nothing in a word. In a code it may: Aa, Co, mM, AABB, aB3x."""
    parts = re.findall(r"[^\W_]+", text)
    is_regular = all(part.isupper() or part[1:] == part[1:].lower() for part in parts)
    words = [part for part in map(str.lower, parts) if not re.fullmatch(r"(?:(.)\1+)+", part)]
    return is_regular and any(w.isalpha() and len(w) > 2 or w in _SHORT_WORDS for w in words)


def group_spellings(cells: pd.Series, letter_case: str | None) -> dict[str, list[str]]:
    """The spellings of each value, under the commonest one.

    `letter_case` is "keep", "ignore", or None to ignore it in words and keep it in codes.
    """
    by_letters = defaultdict(list)
    for text, _ in Counter(cells.tolist()).most_common():
        key = _NEEDLESS.sub(r"\1", tidy(text))
        by_letters[key.lower()].append((key, text))
    groups = defaultdict(list)
    for letters, alike in by_letters.items():
        are_words = not letter_case and len(alike) > 1 and all(is_word(key) for key, _ in alike)
        for key, text in alike:
            groups[letters if are_words or letter_case == "ignore" else key].append(text)
    return {spellings[0].strip(): spellings for spellings in groups.values()}


def merge(cells: pd.Series, groups: dict[str, list[str]]) -> tuple[pd.Series, list[str]]:
    """Each cell as its group's name, or NaN if it is in none; and a note of every merge."""
    names = {text: name for name, spellings in groups.items() for text in spellings}
    merged = [" = ".join(map(repr, texts)) for name, texts in groups.items() if name and texts[1:]]
    note = f"Column {cells.name!r}: taken as the same value: {'; '.join(merged)}."
    return cells.map(names), [note] if merged else []


def as_known(cells: pd.Series, known: list[str], letter_case: str | None) -> pd.Series:
    """Each cell as the `known` value that it spells, or NaN if it spells none."""
    spellings = pd.Series([*known, *cells.dropna().unique()])
    names = {name: name for name in known}
    for group in group_spellings(spellings, letter_case).values():
        if matches := [text for text in group if text in names]:
            names |= {text: matches[0] for text in group if text not in names}
    return cells.map(names).astype("str")
