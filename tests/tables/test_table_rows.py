"""No row is lost: each comes back as it was, and the header is never below a row of data."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from tsvm_lib.tables import load_table, read_table
from tsvm_lib.tables.labelling import label_table
from tsvm_lib.tables.writing import render_table


def written(result):
    content, _ = render_table(result.table, result.rows, ".csv")
    return list(csv.reader(io.StringIO(content.decode())))[1:]


def totals(text):
    sums = np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1, usecols=(1, 2)).sum(axis=0)
    return "{:.2f},{:.2f}".format(*sums)


@pytest.fixture
def sizes():
    rng = np.random.default_rng(0)
    lines = ["name,width,height,kind"]
    for row in range(40):
        x, y = rng.normal(20 if row % 2 else 10, 1, 2)
        lines.append(f"n{row},{x:.2f},{y:.2f},{['small', 'large'][row % 2] if row < 8 else ''}")
    return "\n".join(lines) + "\n"


NOT_DATA = {
    "total": lambda text: f"{text}Total,{totals(text)},\n",
    "total in German": lambda text: f"{text}Summe,{totals(text)},\n",
    "total without a word": lambda text: f"{text},{totals(text)},\n",
    "total on top": lambda text: text.replace("kind\n", f"kind\nAll,{totals(text)},\n"),
    "total that is out of date": lambda text: f"{text}Grand total,555,555,\n",
    "subtotal": lambda text: text.replace("n20,", "Subtotal,301,299,\nn20,"),
    "units": lambda text: text.replace("kind\n", "kind\n,cm,m2,\n"),
    "remark": lambda text: text + "Source: the spring survey,,,\n",
    "joined files": lambda text: text.replace("n20,", "name,width,height,kind\nn20,"),
}


@pytest.mark.parametrize("form", NOT_DATA)
def test_a_row_that_is_no_data_comes_back_unpredicted_and_changes_nothing(save, sizes, form):
    text = NOT_DATA[form](sizes)
    result = label_table(read_table(save(text)))
    rows = written(result)
    assert [",".join(row[:4]) for row in rows] == text.splitlines()[1:]
    (number,) = (n for n, row in enumerate(rows, start=2) if row[4:] == ["", "", ""])
    assert any(n.startswith("Not predicted") and f"row {number}." in n for n in result.notes)
    assert [row for row in rows if row[4]] == written(label_table(read_table(save(sizes))))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_an_output_with_a_total_and_a_second_header_can_be_labelled_again(save, sizes, suffix):
    text = NOT_DATA["joined files"](NOT_DATA["total"](sizes))
    first = label_table(read_table(path := save(text)))
    path.with_suffix(suffix).write_bytes(render_table(first.table, first.rows, suffix)[0])
    again = label_table(read_table(path.with_suffix(suffix)))
    assert (
        again.rows["predicted"].fillna("").tolist() == first.rows["predicted"].fillna("").tolist()
    )


@pytest.mark.parametrize(
    "row", ["Total,20.1,19.5,", "Mean,15,15,", "n99,,,", "n99,NA,NA,", "refused,refused,refused,"]
)
@pytest.mark.parametrize("on_top", [True, False])
def test_a_row_that_only_resembles_one_is_predicted(save, sizes, row, on_top):
    text = sizes.replace("kind\n", f"kind\n{row}\n") if on_top else f"{sizes}{row}\n"
    assert label_table(read_table(save(text))).rows["predicted"].count() == 41


@pytest.mark.parametrize("word", ["Average", "Total"])
def test_a_category_may_be_called_total_or_average(save, word):
    lines = [
        f"{2021 + i % 3},{i % 2 * 9 + i / 999},{word if i > 9 else 'Poor'}," for i in range(1200)
    ]
    lines[:8] = [line + "ab"[i % 2] for i, line in enumerate(lines[:8])]
    rows = label_table(read_table(save("\n".join(["year,size,grade,y", *lines])))).rows
    assert rows["predicted"].tolist() == ["a", "b"] * 600


def test_a_rare_count_that_happens_to_be_a_sum_is_data(save, sizes):
    kids = ["kids", 1, 1, 1, *[0] * 36, 3]
    text = "".join(f"{n},{line}\n" for n, line in zip(kids, sizes.splitlines(), strict=True))
    assert label_table(read_table(save(text))).features.is_data.all()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "when,y\n" + "29 Nov 2023 04:00,a\n" * 30),
        ("t.csv", "tags,y\n" + "a|b|c|d,a\n" * 30),
        ("t.tsv", "tags\ty\n" + "a,b,c,d\ta\n" * 30),
        ("t.csv", "text,spam\n" + "win a prize,spam\nsee you soon,ham\n" * 15),
        ("t.csv", "12:30:05 export\nx,y\n" + "1,a\n" * 30),
    ],
)
def test_two_columns_are_found_without_a_target(save, name, text):
    assert read_table(save(text, name)).cells.shape == (30, 2)


def test_a_header_with_gaps_is_no_title(save):
    table = read_table(save(",x,,y\ns0,ND,ND,blank\nn1,2,3,a\nn2,4,1,b\nn3,5,1,b\n"))
    assert table.header == ["", "x", "", "y"]


def test_a_row_that_has_a_label_is_data(save, sizes):
    result = label_table(read_table(save(f"{sizes}Total,{totals(sizes)},large\n")))
    assert result.features.is_fitted.all()


def test_a_total_with_a_count_for_a_label_keeps_it_and_changes_nothing(save, sizes):
    rows = written(label_table(read_table(save(f"{sizes}Total,{totals(sizes)},8\n"))))
    assert rows[:-1] == written(label_table(read_table(save(sizes))))
    assert rows[-1][3:] == ["8", "8", "1.0000", ""]


def test_a_labelled_row_without_values_keeps_its_label_and_draws_no_row(save, sizes):
    result = label_table(read_table(save(sizes.replace("kind\n", "kind\nUnits,cm,m,(name)\n"))))
    assert result.rows["predicted"].tolist() == ["(name)"] + ["small", "large"] * 20


def test_rows_without_a_tick_are_fitted(save):
    lines = [["x,,", ",x,", ",,"][i % 3] + ("abc"[i % 3] if i < 9 else "") for i in range(30)]
    text = "".join(f"n{i},{line}\n" for i, line in enumerate(lines))
    rows = label_table(read_table(save("name,cough,fever,y\n" + text))).rows
    assert rows["predicted"].tolist() == list("abc") * 10


def test_what_is_dropped_is_reported_by_its_number(save):
    table = read_table(save("Title\n\nname,x,y\na,1,p\n\nb,2,q\nc,4,\nTotal,7,\n"))
    assert table.cells.index.tolist() == [4, 6, 7, 8]
    assert table.notes == [
        "Dropped the title above the header: row 1.",
        "Dropped as empty: rows 2, 5.",
    ]


@pytest.mark.parametrize("title", ["", "Mail\n", "Exported,2024-01-31\n\n"])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("words,links,spam,", "{i},3,{y},{note}"),
        (",text,spam,,", "m{i},hello {i},{y},{note},{note}"),
    ],
)
def test_a_class_named_as_the_target_is_not_the_header(save, title, header, row):
    labels = ["ham"] * 9 + ["spam"] * 9
    lines = [row.format(i=i, y=y, note="checked" * (i == 12)) for i, y in enumerate(labels)]
    table = read_table(save(title + "\n".join([header, *lines])), "spam")
    assert table.cells["spam"].tolist() == labels


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2.5,a\n2,1,b\n3,1,a\n",
        "0.2,0.5,1\n2,1,0\n3,1,1\n",
        "1.5,2.5,\n2,1,b\n3,1,a\n",
        "very good food,good\nrude and slow,bad\nwarm and kind,good\n",
        "very good food,\nrude and slow,bad\n"
        + "".join(f"{'so ' * i},\n" for i in range(1, 200))
        + "warm,good\nsour,bad\n",
        "3.1,14.4,rare\n2,1,b\n3,1,a\n4,2,b\n",
        "NA,NA,a\n2,1,b\n3,1,a\n",
        "red,yes\nblue,no\nred,no\nblue,yes\n",
        "W001,2024-01-31,a\nW002,2024-02-03,b\nW003,2024-02-09,\n",
    ],
)
def test_a_table_without_column_names_is_asked_for_them(save, text):
    with pytest.raises(ValueError, match="column names"):
        load_table(save(text))


@pytest.mark.parametrize(
    "header",
    [
        "2019,2020,2021,y",
        "0,1,2,3",
        "950,1000,1050,y",
        "a,2020,b,y",
        "2021,2020,2019,y",
        "0-14,15-64,65+,y",
    ],
)
def test_numbers_may_name_columns(save, header):
    assert read_table(save(f"{header}\n7,2020,1,0\n5,9,3,1\n2,8,1,\n")).header == header.split(",")


def test_the_header_row_can_be_given(save):
    path = save("made,today\nword,spam\nhello,spam\nbye,ham\n")
    assert read_table(path, header_row=2).cells["word"].tolist() == ["hello", "bye"]
    with pytest.raises(ValueError, match="Row 9 cannot be the header"):
        read_table(path, header_row=9)


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize(
    "odd",
    [
        {3: '"fine', 25: 'a pizza of 12"'},
        {3: '"fine'},
        {3: '"a', 25: 'b"', 26: '"c"', 27: '"d"'},
        {3: '"So" good', 9: 'a 5" nail'},
    ],
)
def test_quotes_are_text_where_the_file_does_not_use_quoting(save, delimiter, odd):
    rows = [[odd.get(i, f"note {i}"), "ab"[i % 2] * (i < 9)] for i in range(30)]
    text = "\n".join(map(delimiter.join, [["review", "y"], *rows]))
    assert read_table(save(text)).cells.to_numpy().tolist() == rows


def test_ditto_marks_are_asked_about(save):
    path = save('n,town,y\n1,Oslo,a\n2,",b\n3,",a\n4,Rome,b\n')
    with pytest.raises(ValueError, match="--quotes csv.*--quotes text"):
        read_table(path)
    assert read_table(path, quotes="text").cells["town"].tolist() == ["Oslo", '"', '"', "Rome"]
    assert read_table(path, quotes="csv").cells["town"].tolist() == ["Oslo", ",b\n3,", "Rome"]


@pytest.mark.parametrize("delimiter", "\t ,")
def test_r_puts_each_rows_name_before_its_cells(save, delimiter):
    rows = [[f'"{i * i}"', f"{i}.5", str(i % 4), f'"big {i % 2}"'] for i in range(1, 13)]
    path = save("\n".join(map(delimiter.join, [['"size"', '"other"', '"y"'], *rows])))
    X, y = load_table(path, "y")
    assert (X.shape, y.tolist()) == ((12, 2), ["big 1", "big 0"] * 6)
    assert read_table(path).cells.iloc[2].tolist() == ["9", "3.5", "3", "big 1"]


def test_compressed_text(save, sizes, tmp_path):
    (path := tmp_path / "t.csv.gz").write_bytes(gzip.compress(sizes.encode()))
    pd.testing.assert_frame_equal(read_table(path).cells, read_table(save(sizes)).cells)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(OSError, match="runcated"):
        read_table(path)


@pytest.mark.parametrize("start", ["x", "BMI"])
def test_plain_ascii_needs_no_note(save, sizes, start):
    table = read_table(save(sizes.replace("name", start)))
    assert (table.notes, table.header[0]) == ([], start)


@pytest.mark.parametrize("coloured", [0, 1])
def test_a_far_off_coloured_blank_is_no_cell(tmp_path, coloured):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheets = book.add_worksheet(), book.add_worksheet()
        sheets[0].write_column("A1", ["x", 1, 2])
        sheets[0].write_column("B1", ["y", "a", "b"])
        sheets[coloured].write_blank("XFD900000", None, book.add_format({"bg_color": "red"}))
    assert read_table(tmp_path / "t.xlsx").cells.to_numpy().tolist() == [["1", "a"], ["2", "b"]]


def test_svmlight_in_any_order_and_any_spelling_of_a_label(save):
    text = "# made by hand\n? 9:1\n1.0e+00 9:2 2:0.5\n-1 qid:3 1:1\n+1\n-1.000 2:1 # odd\n"
    table = read_table(save(text))
    assert load_table(table.path)[1].tolist() == [None, "1.0e+00", "-1", "1.0e+00", "-1"]
    assert table.matrix.toarray()[:, [0, 1, 8]].tolist() == [
        [0, 0, 1],
        [0, 0.5, 2],
        [1, 0, 0],
        [0, 0, 0],
        [0, 1, 0],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,3 1:1\n2 1:2\n", "Line 1 .* several labels"),
        ("# note\n1 1:1\n2,3 1:2\n", "Line 3 .* several labels"),
        ("1 0:1 1:4 2:1\n-1 0:2 1:1 2:9\n", "Line 1 .* kernel matrix"),
        ("1 1:1\n-1 2:1 2:3\n", "Line 2 .* repeats an index"),
        ("1 1:1\n-1 2:nan\n", "Line 2 .* not a finite number"),
        ("1 1:1\n-1 2:1 3\n", "Line 2 .* index:value"),
        ("1 1:1\n-1 2:13:4\n", "Line 2 .* index:value"),
        ("1 1:1\ncat 2:1\n", "Line 2 .* label"),
    ],
)
def test_svmlight_refusals_name_the_line(save, text, message):
    with pytest.raises(ValueError, match=message):
        read_table(save(text))


def test_svmlight_indices_may_start_at_zero(save):
    assert read_table(save("1 0:5 1:1\n-1 0:2\n")).matrix.toarray().tolist() == [[5, 1], [2, 0]]
