"""Each column gets the role and the numbers that a person would give it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tsvm_lib.tables import read_table
from tsvm_lib.tables.cells import parse_numbers
from tsvm_lib.tables.encoder import TableEncoder
from tsvm_lib.tables.features import encode_features
from tsvm_lib.tables.roles import read_column
from tsvm_lib.tables.table import Options, Table
from tsvm_lib.tables.target import Target


def column(cells, name="x"):
    return pd.Series(cells, range(2, len(cells) + 2), name=name, dtype="str")


def read(cells, name="x", role=None, **options):
    table = Table(None, column(cells, name).to_frame(), [name], options=Options(**options))
    return read_column(table, name, role)


def encode(table, roles=None):
    return encode_features(
        table, Target("y", np.full(len(table.cells), None), []), TableEncoder(roles)
    )


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "1,000", " 2 "], [1234.5, 1000, 2]),
        (["1.234,5", "1.000", "0,25"], [1234.5, 1000, 0.25]),
        (["1\u00a0234,5", "(2,5)", "3,5-"], [1234.5, -2.5, -3.5]),
        (["$5", "12 %", "1e3", "１２"], [5, 12, 1000, 12]),
        (["inf", "NaN", "1e999", "2"], [np.nan, np.nan, np.nan, 2]),
    ],
)
def test_spellings_of_numbers(cells, expected):
    np.testing.assert_array_equal(parse_numbers(column(cells)), expected)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=6), st.booleans())
def test_grouped_numbers_come_back(values, swap):
    marks = str.maketrans(".,", ",.") if swap else {}
    cells = column([f"{value:,.2f}".translate(marks) for value in values])
    np.testing.assert_allclose(parse_numbers(cells, None), values, rtol=0, atol=0.00501)


@pytest.mark.parametrize(("mark", "expected"), [(".", 1.25), (",", 1250)])
def test_the_stated_decimal_mark_settles_doubt(mark, expected):
    assert parse_numbers(column(["950", "1.250"]), mark).tolist() == [950, expected]


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("x", [f"W{i}" for i in range(20)], "ignore"),
        ("x", [str(7 * i % 20) for i in range(20)], "numeric"),  # ranks
        ("x", [str(i) for i in range(20)], "ignore"),
        ("year", [str(1990 + i) for i in range(20)], "numeric"),
        ("when", [str(1_650_000_000 + 9973 * i * i) for i in range(20)], "numeric"),
        ("amount", [str(10_000_000 + 997 * i * i) for i in range(20)], "numeric"),
        ("index", [str(i * i % 7) for i in range(20)], "numeric"),
        ("ticket no", [str(500 + 7 * i % 20) for i in range(20)], "ignore"),
        ("x", [f"{'A' * (i % 5 == 0)}{4000 + 7 * i}" for i in range(40)], "ignore"),
        ("x", [f"{'V' * (i % 5 == 0)}{i % 20}.1" for i in range(60)], "categorical"),
        ("x", ["1.2.3", "1.4.0", "2.0.1"] * 5, "categorical"),
        ("x", ["10-20", "20-30", "1-50", "T45"] * 5, "categorical"),
        ("x", [str(i * i) if i % 20 else "#DIV/0!" for i in range(120)], "numeric"),
        ("x", [str(i * i) for i in range(60)] + ["12a", "1O5"], "numeric"),
        ("bearing", [f"{7 * i:03d}" for i in range(40)], "numeric"),
        ("customer", [str(5001 + i) for i in range(20)], "ignore"),
        ("day", [str(i) for i in range(20)], "numeric"),
        ("NO", [str(i * i) for i in range(20)], "numeric"),
        ("x", ["3.20 V", "5 V"] * 10, "numeric"),
        ("x", ["Mar-22", "Jan-23"] * 10, "date"),
        ("x", ["<5", "5", ">5"] * 5, "categorical"),
        ("x", ["1", ""] * 10, "categorical"),
        ("x", [f"{a} {b}" for a in "abcdefgh" for b in "stuvwxyz"], "text"),
        ("customerId", [str(i * i) for i in range(20)], "ignore"),
        ("paid", [str(i * i) for i in range(20)], "numeric"),
        ("sample", [str(i / 7) for i in range(20)], "numeric"),
        ("zip", ["01234", "90210"] * 10, "categorical"),
        ("region", ["NA", "EU"] * 10, "categorical"),
        ("x", ["1.5", "NA", "2", ""] * 5, "numeric"),
        ("x", [f"this is note {i}" for i in range(20)], "text"),
        ("x", ["very much so", "not at all"] * 10, "categorical"),
        ("x", [f"{i}.5" for i in range(12)] + ["not measured"] * 20, "numeric"),
        ("x", ["1", "2", "3", "4+"] * 5, "categorical"),
        ("x", ["950", "1.2k"] * 10, "categorical"),
        ("x", ["5 kg", "700 g"] * 10, "categorical"),
        ("x", ["5 kg", "7.5 kg", "", "n/a"] * 5, "numeric"),
    ],
)
def test_roles(name, cells, role):
    assert read(cells, name).role == role


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y", "%d %b %Y", "%b %d, %Y", "%A %d %B %Y"]
)
def test_dates_count_days(form):
    cells = pd.to_datetime(["1970-01-02", "1970-01-31", "1971-01-01"]).strftime(form)
    assert read(list(cells)).values.tolist() == [1, 30, 365]


def test_dates_that_hide_which_is_the_month_are_asked_about():
    with pytest.raises(ValueError, match="row 3: '03/04/2024' may have the day or the month"):
        read(["01/01/2024", "03/04/2024"])


@pytest.mark.parametrize(
    "form",
    ["%m/%d/%y", "%d/%m/%y", "%d-%b-%y", "%d.%m.%y %H:%M", "%m/%d/%Y %I:%M %p", "%Y-%m", "%B %Y"],
)
def test_every_spelling_of_a_date_keeps_its_order(form):
    moments = pd.date_range("2019-01-05", periods=30, freq="800h")
    assert read(list(moments.strftime(form))).values.diff().min() > 27


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["0:35:24", "2:06:17", "27:00:00"], [2124, 7577, 97200]),
        (["59:30", "1:02:10", "4:05.5"], [3570, 3730, 245.5]),
        (["1 day, 6:00:00", "0:00:30", "2 days 00:00:00"], [108000, 30, 172800]),
        (["1h 30m", "45m", "2h"], [5400, 2700, 7200]),
        (["PT5M", "PT1H", "P1DT1S"], [300, 3600, 86401]),
    ],
)
def test_durations(cells, seconds):
    np.testing.assert_allclose(read(cells).values * 86400, seconds)


@pytest.mark.parametrize("cells", [["9:05", "13:05", "21:05"], ["9:05 AM", "1:05 pm", "9:05 PM"]])
def test_clock_times_keep_their_distances(cells):
    early, noon, late = read(cells).values
    assert (late - noon) / (noon - early) == pytest.approx(2)


@pytest.mark.parametrize(
    ("order", "day"), [("dmy", "2005-04-03"), ("mdy", "2005-03-04"), ("ymd", "2003-04-05")]
)
def test_the_stated_order_settles_a_date(order, day):
    days = read(["03/04/05", "1970-01-02"], date_order=order).values
    assert days.tolist() == [(pd.Timestamp(day) - pd.Timestamp("1970")).days, 1]


@pytest.mark.parametrize(
    "cells", [["13/01/2024", "01/13/2024"], [f"{21 + i % 2}/0{1 + i % 3}/1{i}" for i in range(9)]]
)
def test_dates_in_two_orders_or_with_the_year_first_are_asked_about(cells):
    with pytest.raises(ValueError, match="--date-order"):
        read(cells)


@pytest.mark.parametrize("unit", ["", " mg"])
def test_bounds_are_read_as_their_numbers_and_reported(unit):
    cells = ["<10", "> 2400", "≥900", "500+"] * 5 + [str(20 * i) for i in range(1, 30)]
    found = read([cell + unit for cell in cells])
    assert found.values.tolist()[:4] == [10, 2400, 900, 500]
    assert "read as their bounds: '<10" in found.notes[0]


def test_a_column_without_numbers_cannot_be_numeric():
    with pytest.raises(ValueError, match="--numeric, but no cell holds a number"):
        read(["red", "green", "x1"], role="numeric")


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_vectors_are_features(tmp_path, suffix):
    vectors = np.random.default_rng(0).normal(size=(12, 5)) * [1, 1e-7, 1, 1e20, 1]
    frame = pd.DataFrame({"v": [*vectors.tolist(), None], "y": "a"})
    getattr(frame, f"to_{suffix}")(tmp_path / "t", index=False)
    X = encode(read_table(tmp_path / "t")).X
    np.testing.assert_allclose(X[:12], (vectors - vectors.mean(0)) / vectors.std(0))


def test_lists_of_unequal_length_are_not_vectors():
    assert "unequal length" in read(["[0.5, 1]", "[0.5]"]).action


def test_amounts_in_several_currencies_are_asked_about():
    with pytest.raises(ValueError, match="mixes currencies"):
        read(["$5", "€5", "$7"])
    assert read(["$5", "€5", "$7"], role="numeric").values.tolist() == [5, 5, 7]


@pytest.mark.parametrize("mixed", [False, True])
def test_a_workbooks_text_shows_its_decimal_mark_and_its_numbers_keep_theirs(tmp_path, mixed):
    amounts = ["2.792", 577 if mixed else "577", "1.500"]
    columns = {"price": ["611,28", "2.833,04", "7,5"], "n": amounts, "w": [1.234, 2, 3], "y": "a"}
    pd.DataFrame(columns).to_excel(tmp_path / "t.xlsx", index=False)
    table = read_table(tmp_path / "t.xlsx")
    assert read_column(table, "n").values.tolist() == [2792, 577, 1500]
    assert read_column(table, "w").values.tolist() == [1.234, 2, 3]
    pd.DataFrame(columns).drop(columns=["price"]).to_excel(tmp_path / "t.xlsx", index=False)
    with pytest.raises(ValueError, match="--decimal"):
        read_column(read_table(tmp_path / "t.xlsx"), "n")


@pytest.mark.parametrize(
    ("words", "space"),
    [
        ("mila mala mola mula kala kila", " "),
        ("मिल माल मोल मूल काल किल", " "),
        ("மலை மாலை மூலை கலை காலை கிளை", " "),
        ("กิน ดี มาก นิก กาม ดีน", ""),
        ("会社 学生 日本 社会 生学 本日", ""),
        ("😀 😍 🎉 😡 💀 👎", " "),
    ],
)
def test_topics_lie_apart_in_any_script(save, words, space):
    rng, topics = np.random.default_rng(0), np.reshape(words.split(), (2, 3))
    texts = [space.join(rng.choice(topics[i % 2], 6)) for i in range(60)]
    X = encode(read_table(save("t,y\n" + "".join(f"{t},\n" for t in texts)))).X
    assert (np.argmax(X @ np.array([X[::2].mean(0), X[1::2].mean(0)]).T, 1) == [0, 1] * 30).all()


def test_a_stray_word_is_reported_and_imputed(save):
    features = encode(read_table(save("x,z,y\n1,5,a\n2,7,b\noops,5,a\n9,6,b\n")))
    filled = np.array([1, 2, 2, 9])
    np.testing.assert_allclose(features.X[:, 0], (filled - filled.mean()) / filled.std())
    assert "'x', row 4: not a number, so taken as missing: 'oops'" in features.notes[0]


def test_roles_can_be_overridden(save):
    table = read_table(save("id,grade,size,y\n1,1,5,a\n2,2,6,b\n3,1,7,\n"))
    features = encode(table, {"ID": "numeric", "grade": "categorical", "size": "ignore"})
    assert features.columns["role"].tolist() == ["numeric", "categorical", "ignore"]
    expected = [[-(1.5**0.5), 1, 0], [0, 0, 1], [1.5**0.5, 1, 0]]
    np.testing.assert_allclose(features.X, expected, atol=1e-12)


@pytest.mark.parametrize("sample", [110, 1000])
def test_texts_on_one_topic_lie_close(save, monkeypatch, sample):
    monkeypatch.setattr("tsvm_lib.text.tfidf.MAX_TEXTS", sample)
    rng = np.random.default_rng(0)
    texts = [" ".join(f"{'ab'[i % 2]}{n}" for n in rng.integers(0, 80, 30)) for i in range(120)]
    X = encode(read_table(save("t,y\n" + "".join(f"{t},\n" for t in texts)))).X
    similarity = X @ X.T - np.eye(120)
    assert X.shape == (120, min(sample, 120))
    assert (similarity.argmax(axis=1) % 2 == np.arange(120) % 2).all()


def test_huge_numbers_do_not_overflow(save):
    X = encode(read_table(save("x,y\n1e300,a\n-1e300,b\n"))).X
    assert X.tolist() == [[1], [-1]]
