"""Files as people save them give the same rows as clean ones, or a message that says why not."""

import csv
import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from scipy import sparse

from tsvm_lib.experiments import load_problems
from tsvm_lib.tables import load_table, read_table
from tsvm_lib.tables.table import LIMITS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # load_table's notes


def european(text):
    return text.replace(",", ";").replace(".", ",")


SAVED_AS = {
    "semicolons": european,
    "tabs": lambda text: text.replace(",", "\t"),
    "tabs and decimal commas": lambda text: european(text).replace(";", "\t"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "titles": lambda text: "Survey, spring\nkind,all\n\n" + text,
    "titles and semicolons": lambda text: "sep=;\nSurvey, spring;;;\n;;;\n" + european(text),
    "empty rows": lambda text: text.replace("\n010", "\n\n  \n010") + ",,,\n\n",
    "header case": lambda text: text.replace("id,width,height,kind", "ID, Width ,HEIGHT,Kind "),
    "label case": lambda text: text.replace("rosé", " ROSE\u0301 ", 1),
    "question marks": lambda text: text.replace(",\n", ", ?\n"),
    "short rows": lambda text: text.replace(",\n", "\n"),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "spaces and quotes": lambda text: text.replace("crème", '"crème"').replace(",", ", "),
    "units": lambda text: text.replace("kind\n", "kind\n,cm,m2,\n"),
    "units, named": lambda text: text.replace("kind\n", "kind\nUnits:,%,[kg],\n"),
    "no units": lambda text: text.replace("kind\n", "kind\n,-,-,\n"),
    "units in the cells": lambda text: re.sub(r"(\.\d+),", r"\1 cm,", text),
    "code fence": lambda text: f"```csv\n{text}```\n",
    "remarks below": lambda text: text + "\n-----\nSource: the spring survey,,,\n(40 rows)\n\x1a",
    "full stop": lambda text: text.replace("rosé", "rosé.", 1),
    "padding": lambda text: text.replace("rosé", "rosé\0", 1).replace("kind", "\u200bkind"),
    "minus sign": lambda text: text.replace("-", "\N{MINUS SIGN}"),
}


def assert_is_blobs(loaded, blobs):
    text, truth = blobs
    numbers = np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1, usecols=(1, 2))
    np.testing.assert_allclose(loaded[0], (numbers - numbers.mean(0)) / numbers.std(0))
    assert loaded[1].tolist() == truth[:8] + [None] * 32


@pytest.mark.parametrize("target", ["kind", None])
@pytest.mark.parametrize("form", SAVED_AS)
def test_saved_forms(save, blobs, form, target):
    assert_is_blobs(load_table(save(SAVED_AS[form](blobs[0])), target), blobs)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(save, blobs, encoding):
    assert_is_blobs(load_table(save(blobs[0], encoding=encoding)), blobs)


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("первый", "cp1251"), ("πρώτο", "cp1253"), ("żółty", "cp1250"), ("赤ワイン", "cp932")],
)
def test_other_code_pages_are_read_when_named(save, blobs, word, encoding):
    text = blobs[0].replace("crème", word).replace("rosé", "b").replace("kind", word.upper())
    path = save(text, encoding=encoding)
    assert load_table(path, word, encoding=encoding)[1][0] == word


@pytest.mark.parametrize("word", ["größe", "regiões", "año", "£5 ± 2 °C", "don’t", "créée"])
def test_western_words_need_no_option(save, word):
    assert read_table(save(f"x,y\n1,{word}\n", encoding="cp1252")).cells["y"].tolist() == [word]


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_typed_formats(tmp_path, blobs, suffix):
    frame, path = pd.read_csv(io.StringIO(blobs[0]), dtype={"id": str}), tmp_path / f"t.{suffix}"
    if suffix == "xlsx":
        frame.to_excel(path, index=False, startrow=2, engine="xlsxwriter")
    else:
        frame.to_parquet(path)
    assert_is_blobs(load_table(path), blobs)
    assert read_table(path).cells["id"].iloc[7] == "007"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_quotes_change_no_cell_and_no_row_number(save, newline):
    text = newline.join(["x,y", *[" 1,é", "", "2"] * 200, ""])
    plain, quoted = read_table(save(text)), read_table(save(text.replace("é", '"é"')))
    assert plain.cells.loc[599:].to_numpy().tolist() == [[" 1", "é"], ["2", ""]]
    assert (plain.cells.equals(quoted.cells), plain.notes) == (True, quoted.notes)
    with pytest.raises(ValueError, match="line 602 is stray or unclosed"):
        read_table(save(text.replace("é", '"é"') + '3,"b'))


@pytest.mark.filterwarnings("error")
def test_a_label_merged_over_rows_belongs_to_each(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("empty")
        sheet = book.add_worksheet()
        sheet.merge_range("B1:C1", "A title")
        sheet.write_column("B2", ["x", 0.25, 12, 12345678901, 1e-9])
        sheet.write("C2", "y")
        sheet.merge_range("C3:C5", "a")
        sheet.merge_range("F20:G21", "")
    cells = read_table(tmp_path / "t.xlsx", "y").cells
    assert cells["y"].tolist() == ["a", "a", "a", ""]
    assert cells["x"].tolist() == ["0.25", "12", "12345678901", "1e-9"]
    with pytest.raises(ValueError, match="empty"):
        read_table(tmp_path / "t.xlsx", sheet="empty")


def test_sheets(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("cover").write("A1", "Exported today")
        for name in ("one", "two"):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["x", f"in {name}"])
            sheet.write_row(1, 0, [12, name])
    assert read_table(path).cells.to_numpy().tolist() == [["12", "one"]]
    assert read_table(path, sheet="two").cells.to_numpy().tolist() == [["12", "two"]]
    assert read_table(path, "In Two").cells.to_numpy().tolist() == [["12", "two"]]
    with pytest.raises(ValueError, match="No sheet 'three'"):
        read_table(path, sheet="three")


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("+1 -1 0 1", ["+1", "-1", None, "+1"]),
        ("0 1 0 0", ["0", "1", "0", "0"]),
        ("1 2 0 0 0", ["1", "2", None, None, None]),
        ("1 2 3 1", ["1", "2", "3", "1"]),
    ],
)
@pytest.mark.filterwarnings("ignore:Label 0")
def test_svmlight_zero(save, labels, expected):
    lines = [f"{y} {i + 1}:0.5 20:1 # note\n" for i, y in enumerate(labels.split())]
    X, y = load_table(save("# comment\n" + "".join(lines), "data"))
    assert y.tolist() == expected
    assert sparse.issparse(X)
    assert X[1].toarray().tolist() == [[0, 0.5] + [0] * 17 + [1]]


def test_svmlight_zero_among_classes_needs_an_answer(save):
    path = save("0 1:1\n1 1:2\n2 1:3\n")
    with pytest.raises(ValueError, match="0 may be a class"):
        load_table(path)
    assert load_table(path, unlabelled="?")[1].tolist() == ["0", "1", "2"]
    assert load_table(path, unlabelled="0")[1].tolist() == [None, "1", "2"]


def test_na_and_none_stay_classes(save):
    path = save("x,y\n1,NA\n2,None\n4,?\n5,EU\n")
    with pytest.warns(UserWarning, match="is taken as a class"):
        assert load_table(path)[1].tolist() == ["NA", "None", None, "EU"]
        assert load_table(path, unlabelled="na")[1].tolist() == [None, "None", None, "EU"]


@pytest.mark.parametrize("mark", ["NA", "#N/A", "-1"])
@pytest.mark.filterwarnings("ignore:.*is taken as a class")
def test_where_no_label_is_empty_a_likely_marker_is_asked_about(save, mark):
    path = save(f"x,y\n1,a\n2,b\n4,{mark}\n")
    with pytest.raises(ValueError, match=f"pass --unlabelled={mark}"):
        load_table(path)
    assert load_table(path, unlabelled=mark)[1].tolist() == ["a", "b", None]
    assert load_table(path, unlabelled="?")[1].tolist() == ["a", "b", mark]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        ("x,y\n", "no data rows"),
        ("x,z\n1,a\n", "no column 'y'"),
        ("y,x,y\na,1,b\n", "2 columns are called"),
        ("x,y\n1,yes\n2,Yes\n3,\n", "only one class"),
        ("x,y\n1,\n2,?\n", "no labels"),
        ("x,y\n1,0.31\n2,1.7\n3,2.25\n4,\n", "continuous"),
        ("x,y\n" + "".join(f"{i},{i * i * 7 + 90}\n" for i in range(9)), "continuous"),
        ("x,y\n1,a\n2,5,b\n3,b\n", "Row 3 has 3 cells"),
        ('x,y\n1,"a"\n2,"b\n', "quote by line 3"),
        ("x;y\n950;a\n1.250;b\n", "row 3.*--decimal"),
        ("x,y\n7,a\n7,b\n", "No column is left"),
        ("7,2.5,1,a\n3,1.5,2,b\n", "row of column names"),
        ("1 1:2\n-1 1:x\n", "svmlight"),
        ("PK\x03\x04 cut short", "xlsx"),
        ("PAR1 cut short", "Parquet"),
    ],
)
def test_refusals_name_the_cause_on_one_line(save, text, message):
    with pytest.raises(ValueError, match=message) as error:
        load_table(save(text), "y")
    assert "\n" not in str(error.value)


def test_ten_digits_with_one_label_each_are_classes(save):
    text = "x,y\n" + "".join(f"{i / 3},{i}\n" for i in range(10))
    assert load_table(save(text))[1].tolist() == list("0123456789")


@pytest.mark.parametrize("unit", LIMITS)
def test_limits(save, blobs, monkeypatch, unit):
    monkeypatch.setitem(LIMITS, unit, 3)
    with pytest.raises(ValueError, match=f"{unit}, past the limit of 3"):
        load_table(save("1 4:1\n" if unit == "features" else blobs[0]))


def test_a_far_away_cell_does_not_unpack_into_billions(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("XFD1048576", "y")
    with pytest.raises(ValueError, match="cells, past the limit"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    "cell", ["a;b;c", "a, 'b', c", 'say "x"; "y"; "z"', "one\ntwo, three", '{"a":"b","c":"d"}']
)
def test_separators_inside_cells_do_not_mislead(save, delimiter, cell):
    rows = [[str(i), cell, "ab"[i % 2]] for i in range(12)]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["x", "note", "y"], *rows])
    assert read_table(save(text.getvalue())).cells.to_numpy().tolist() == rows


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_damaged_files_are_read_or_refused_on_one_line(tmp_path, suffix):
    frame, path = pd.DataFrame({"x": [1.5, 2.5], "y": ["a", "b"]}), tmp_path / f"t.{suffix}"
    frame.to_excel(path, index=False) if suffix == "xlsx" else frame.to_parquet(path)
    whole, refusals = path.read_bytes(), []
    for position in range(4, len(whole), 41):
        path.write_bytes(whole[:position] + b"\xff" + whole[position + 1 :])
        try:
            read_table(path)
        except (ValueError, OSError) as error:
            refusals.append(str(error))
    assert refusals
    assert not any("\n" in message for message in refusals)


def test_a_column_called_par1_is_not_parquet(save):
    assert read_table(save("PAR1,y\n1,a\n")).header == ["PAR1", "y"]


def test_the_default_target_is_the_users_last_column(save, tmp_path):
    pd.DataFrame({"x": [1, 5], "y": ["a", "b"]}, ["r1", "r2"]).to_parquet(tmp_path / "t.parquet")
    assert load_table(tmp_path / "t.parquet")[1].tolist() == ["a", "b"]
    earlier = save("x,y,predicted,confidence\n1,a,a,1\n5,b,b,1\n2,,a,0.9\n")
    assert load_table(earlier)[1].tolist() == ["a", "b", None]


def test_a_far_away_cell_is_found_without_a_declared_extent(tmp_path):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write("XFD1", "x")
        sheet.write("A3100", "y")
    with zipfile.ZipFile(content) as old, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<dimension [^>]*>", b"", old.read(name)))
    with pytest.raises(ValueError, match=f"{16_384 * 3100:,} cells, past the limit"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize(("labels", "classes"), [("012", "012"), ("00012", "012"), ("-01", "-1")])
@pytest.mark.filterwarnings("ignore:Left out")
def test_in_experiments_svmlight_zero_is_a_class_except_beside_minus_one(save, labels, classes):
    text = "".join(f"{y} 1:{i}\n" for i, y in enumerate(labels * 4)).replace("-", "-1")
    (data,) = load_problems(str(save(text, "t.svm")))
    assert data.classes == tuple(name.replace("-", "-1") for name in classes)
