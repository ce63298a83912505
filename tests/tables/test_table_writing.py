"""Cells come back as they were, and text is never a formula."""

import csv
import datetime as dt
import decimal
import io
import zipfile
from xml.etree import ElementTree

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from tsvm_lib._support.spreadsheets import without_formulas
from tsvm_lib.tables import read_table
from tsvm_lib.tables.writing import render_table


def render(table, suffix):
    results = pd.DataFrame({"predicted": "p", "confidence": 0.5, "review": ""}, table.cells.index)
    return render_table(table, results, suffix)


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def parse(content):
    return list(csv.reader(io.StringIO(content.decode(), newline="")))


def sheet_of(content):
    ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml"))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text("0a é赤,;'\"\n\r\t.", max_size=6), min_size=2, max_size=6))
def test_any_cells_survive(tmp_path_factory, cells):
    rows = [["n", "cell", "y"], *([f"0{i}", cell, "a"] for i, cell in enumerate(cells))]
    path = tmp_path_factory.getbasetemp() / "survive.csv"
    path.write_bytes(as_csv(rows).encode())
    content, notes = render(read_table(path), ".csv")
    assert [row[:3] for row in parse(content)] == rows
    assert notes == []


FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t=A1", "-cmd|' /C calc'!A0"]
HARMLESS = ["-1.5", "+3", "-1,5", "-1e-3", "-5%", "-1 234,5", "-", "+", "a=b", "007", "<r>x</r>"]


@pytest.fixture
def risky(save):
    return read_table(save(as_csv([["=name", "y"], *([c, "a"] for c in FORMULAS + HARMLESS)])))


def test_csv_formulas_get_an_apostrophe(risky):
    content, notes = render(risky, ".csv")
    assert [r[0] for r in parse(content)] == [f"'{c}" for c in ["=name", *FORMULAS]] + HARMLESS
    assert notes[0].endswith("the header and rows 2, 3, 4, 5, 6, 7, 8.")


def test_result_tables_get_the_same_apostrophes(risky):
    safe = without_formulas(risky.cells.assign(number=-1.5))
    assert safe["=name"].tolist() == [f"'{cell}" for cell in FORMULAS] + HARMLESS
    assert (safe["number"] == -1.5).all()


def test_xlsx_cells_are_text(risky):
    content, _ = render(risky, ".xlsx")
    assert [row[0] for row in sheet_of(content)] == ["=name", *FORMULAS, *HARMLESS]
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


PIECES = [
    "<r>",
    "</r>",
    "<t>",
    "&",
    "_x0041_",
    "\0",
    "\x1b",
    "\uffff",
    "\r",
    "\n",
    " ",
    "=",
    "1",
    "赤",
]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("".join), min_size=5))
def test_any_text_survives_xlsx(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "survive.parquet"
    pq.write_table(pa.table({"cell": cells}), path)
    assert [row[0] for row in sheet_of(render(read_table(path), ".xlsx")[0])[1:]] == cells


def test_a_workbooks_mixed_columns_times_and_repeated_names_come_back(tmp_path):
    moment, clock, span = dt.datetime(2024, 1, 31, 8, 5, 9), dt.time(8, 5, 9), dt.timedelta(1.25)
    rows = [["a", "a", "*", "1"], [0.1 + 0.2, moment, clock, span], ["007", True, "late", -span]]
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for column, form in enumerate(["General", "yyyy-mm-dd hh:mm", "hh:mm", "[h]:mm"]):
            values = [row[column] for row in rows]
            sheet.write_column(0, column, values, book.add_format({"num_format": form}))
    before = sheet_of((tmp_path / "t.xlsx").read_bytes())
    assert before[1][1:] == [moment, clock, span]
    assert [r[:4] for r in sheet_of(render(read_table(tmp_path / "t.xlsx"), ".xlsx")[0])] == before


def test_what_a_workbook_cannot_hold_becomes_text(tmp_path):
    columns = {
        "inf": [float("-inf")],
        "zoned": [dt.datetime(2024, 1, 31, tzinfo=dt.UTC)],
        "old": [dt.date(1850, 1, 31)],
        "money": [decimal.Decimal("1234567890.1234567890")],
        "long": [10**15 + 1],
        "nan": [float("nan")],
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    row = sheet_of(render(read_table(tmp_path / "t.parquet"), ".xlsx")[0])[1]
    assert row[:3] == ["-inf", "2024-01-31 00:00:00.000000Z", "1850-01-31"]
    assert row[3:6] == ["1234567890.1234567890", "1000000000000001", ""]


def test_the_dialect_is_kept(save):
    path = save("x;y\r\n1,50;żółty\r\n2,5;\r\n", encoding="cp1250")
    content, _ = render(read_table(path, encoding="cp1250"), ".csv")
    expected = "x;y;predicted;confidence;review\r\n1,50;żółty;p;0,5000;\r\n2,5;;p;0,5000;\r\n"
    assert content.decode("cp1250") == expected


def test_types_are_kept(tmp_path):
    day = dt.date(2024, 1, 31)
    columns = {"big": [2**60 + 1, None], "n": [3, 4], "day": [day, None], "code": ["007", None]}
    original = pa.table(columns | {"flag": [True, False], "list": [[1], []]})
    pq.write_table(original, tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    back = pq.read_table(io.BytesIO(render(table, ".parquet")[0]))
    assert back.drop_columns(["predicted", "confidence", "review"]).equals(original)

    (tmp_path / "t.xlsx").write_bytes(render(table, ".xlsx")[0])
    again = sheet_of(render(read_table(tmp_path / "t.xlsx"), ".xlsx")[0])
    assert again[1][:6] == [str(2**60 + 1), 3, day, "007", True, "[1]"]
    assert again[2][:6] == ["", 4, "", "", False, "[]"]


def test_a_cell_too_long_for_xlsx_is_refused_and_not_cut(save):
    with pytest.raises(ValueError, match="32,767 characters"):
        render(read_table(save(f"x,y\n{'a' * 40_000},b\n")), ".xlsx")


@pytest.mark.parametrize(("words", "encoding"), [("crème rosé", "cp1252"), ("čaj káva", "cp1250")])
def test_a_guessed_code_page_is_reported_and_loses_no_letter(save, words, encoding):
    table = read_table(save("x,y\n1,{}\n2,{}\n".format(*words.split()), encoding=encoding))
    assert "--encoding" in table.notes[-1]
    lines = render(table, ".csv")[0].decode(encoding).splitlines()
    assert [line.split(",")[1] for line in lines[1:]] == words.split()


def test_a_header_too_long_for_xlsx_is_refused_and_not_cut(save):
    with pytest.raises(ValueError, match="32,767 characters"):
        render(read_table(save(f"{'x' * 40_000},y\n1,b\n")), ".xlsx")


def test_a_date_beyond_the_calendar_goes_into_xlsx_as_text(tmp_path):
    pq.write_table(pa.table({"day": pa.array([3_000_000], pa.date32())}), tmp_path / "t.parquet")
    assert sheet_of(render(read_table(tmp_path / "t.parquet"), ".xlsx")[0])[1][0] == "10183-09-21"


def test_minus_infinity_among_numbers_is_text(save):
    content, _ = render(read_table(save("x,y\n-1.5,a\n,a\n-inf,b\n")), ".csv")
    assert [row[0] for row in parse(content)[1:]] == ["-1.5", "", "'-inf"]


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_a_guessed_code_page_is_not_converted(save, suffix):
    path = save("x,y\n1,первый\n", encoding="cp1251")
    with pytest.raises(ValueError, match="pass --encoding"):
        render(read_table(path), suffix)
    (out := path.with_suffix(suffix)).write_bytes(
        render(read_table(path, encoding="cp1251"), suffix)[0]
    )
    assert read_table(out).cells["y"].tolist() == ["первый"]


@pytest.mark.parametrize(("word", "start"), [("crème", b"\xef\xbb\xbfx"), ("cream", b"x")])
def test_accents_from_a_workbook_get_the_mark_that_excel_needs(tmp_path, word, start):
    pd.DataFrame({"x": [1], "y": [word]}).to_excel(tmp_path / "t.xlsx", index=False)
    assert render(read_table(tmp_path / "t.xlsx"), ".csv")[0].startswith(start)


def test_times_finer_than_a_workbook_holds_become_text(tmp_path):
    exact = dt.datetime(2024, 1, 31, 8, 5, 9, 250_000)
    columns = {
        "end": [dt.datetime.max],
        "moment": pa.array([1_000_000_001], pa.timestamp("ns")),
        "clock": pa.array([1_000_000_001], pa.time64("ns")),
        "span": pa.array([1_000_000_001], pa.duration("ns")),
        "exact": [exact],
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    row = sheet_of(render(read_table(tmp_path / "t.parquet"), ".xlsx")[0])[1]
    assert row[:2] == ["9999-12-31 23:59:59.999999", "1970-01-01 00:00:01.000000001"]
    assert row[2:5] == ["00:00:01.000000001", "1000000001", exact]


def test_numbers_keep_every_digit_in_xlsx(tmp_path):
    numbers = [0.1 + 0.2, 1 / 3, -1.2345678901234567e-300, 1e22]
    pq.write_table(pa.table({"x": numbers}), tmp_path / "t.parquet")
    sheet = sheet_of(render(read_table(tmp_path / "t.parquet"), ".xlsx")[0])
    assert [row[0] for row in sheet[1:]] == numbers


def test_times_stored_in_nanoseconds_stay_times_in_xlsx(tmp_path):
    moment, span = dt.datetime(2024, 1, 31, 8, 5, 9), dt.timedelta(hours=30)
    columns = {
        "moment": pa.array([moment], pa.timestamp("ns")),
        "span": pa.array([span], pa.duration("ns")),
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    assert sheet_of(render(read_table(tmp_path / "t.parquet"), ".xlsx")[0])[1][:2] == [moment, span]
