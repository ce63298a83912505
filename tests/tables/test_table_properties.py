"""On generated tables in every format, no row is lost and no two values are merged unsaid."""

import csv
import gzip
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tsvm_lib.tables import TableEncoder, read_table
from tsvm_lib.tables.features import encode_features
from tsvm_lib.tables.roles import read_column
from tsvm_lib.tables.target import read_target
from tsvm_lib.tables.writing import render_table

# Spellings in one list are plainly the same. No two lists are.
VALUES = [
    *[["Total", "total"], ["Mean"], ["Average"], ["Sum:"], ["Yes", "YES", " yes"], ["1", "1.0"]],
    *[["AA"], ["Aa"], ["1,000"], ["1.000"], ["007"], ["7"], ["<10"], ["cm"], ["NA"], ["kind"]],
    *[['"'], ['12"'], ['"open'], ['say "hi"'], ["it's"], ["a;b"], ["a|b"], ["a\\b"], ["赤"]],
    *[["two\nlines"], ["Source: a long remark"], ["___"], ["#3"], ["3:1"], ["2024-01-31"]],
]
MEANING = {spelling: number for number, alike in enumerate(VALUES) for spelling in alike}
FORMATS = ["comma", "semicolon", "tab", "pipe", "tab without quoting", "gz", "xlsx", "parquet"]


@st.composite
def tables(draw):
    """Rows of text under a header. The last column holds the labels."""
    odd, number = st.sampled_from([*MEANING, ""]), st.integers(0, 99).map(str)
    kinds = [odd, st.one_of(number, number, odd), st.sampled_from(["Total", "Average", "Poor"])]
    columns = draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=3))
    labels = st.one_of(st.just(""), st.sampled_from(["cat", "dog"]), odd)
    rows = draw(st.lists(st.tuples(*columns, labels).filter(any), min_size=4, max_size=25))
    rows += [(*["5"] * len(columns), label) for label in ("cat", "dog", "")]
    header = [*["size", "note", "code"][: len(columns)], "kind"]
    return header, [list(row) for row in draw(st.permutations(rows))]


def save(folder, form, header, rows, title):
    frame, path = pd.DataFrame(rows, columns=header), folder / f"table.{form}"
    if form == "parquet":
        frame.to_parquet(path)
    elif form == "xlsx":
        frame.to_excel(path, index=False, startrow=len(title), engine="xlsxwriter")
    else:
        text = io.StringIO()
        delimiter = {"semicolon": ";", "pipe": "|"}.get(form, "\t" if "tab" in form else ",")
        quotechar = None if "without" in form else '"'
        csv.writer(text, delimiter=delimiter, quotechar=quotechar).writerows(
            [*title, header, *rows]
        )
        content = text.getvalue().encode()
        path.write_bytes(gzip.compress(content) if form == "gz" else content)
    return path


@pytest.mark.parametrize("form", FORMATS)
@settings(derandomize=True, deadline=None, max_examples=40)
@given(generated=tables(), title=st.sampled_from([[], [["Survey"], []]]))
def test_every_row_comes_back_and_merges_are_plain(tmp_path_factory, form, generated, title):
    header, rows = generated
    if "without" in form:  # such a file cannot hold a line break
        rows = [[cell.replace("\n", " ") for cell in row] for row in rows]
    folder = tmp_path_factory.getbasetemp()
    table = read_table(save(folder, form, header, rows, title), "kind")
    assert (table.header, table.cells.to_numpy().tolist()) == (header, rows)

    results = pd.DataFrame({"predicted": "cat", "confidence": 0.5, "review": ""}, table.cells.index)
    for suffix in (".csv", ".tsv", ".xlsx", ".parquet"):
        (out := folder / f"out{suffix}").write_bytes(render_table(table, results, suffix)[0])
        assert read_table(out, "kind").cells.iloc[:, :-3].to_numpy().tolist() == rows

    feature = read_column(table, "size", "categorical")
    if feature.role == "categorical":
        assert_merges_are_plain(table.cells["size"], feature.values, feature.notes)
    if {"AA", "Aa"} <= {row[-1] for row in rows}:
        with pytest.raises(ValueError, match="--letter-case"):
            read_target(table, "kind", None)
        return
    target = read_target(table, "kind", None)
    assert pd.notna(target.y).tolist() == [bool(row[-1]) for row in rows]
    assert_merges_are_plain(table.cells["kind"], target.y, target.notes)
    if table.decimal and feature.role == "categorical":
        features = encode_features(table, target, TableEncoder({"size": "categorical"}))
        assert features.is_data[pd.notna(target.y)].all()
        assert features.is_data.all() or features.notes[0].startswith("Not predicted")


def assert_merges_are_plain(cells, values, notes):
    for _, merged in cells.groupby(values).unique().items():
        assert len({MEANING.get(cell, cell) for cell in merged}) == 1
        assert len(merged) == 1 or all(repr(cell) in notes[0] for cell in merged)
