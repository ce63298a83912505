"""Two values become one only when they are plainly the same, and every merge is reported."""

import pytest

from tsvm_lib.tables import read_table
from tsvm_lib.tables.roles import read_column
from tsvm_lib.tables.target import read_target

SAME = [
    ("Yes", "yes"),
    ("No", "NO"),
    ("New York", "new  york "),
    ("rosé", "rose\u0301."),
    ("north", "ｎｏｒｔｈ"),
    ("1", "+1.0"),
    ("+ve", "'+ve"),
]
DIFFERENT = [("1", "1,000"), ("10", "10.000"), ("1.1", "1.10"), ("7", "007"), ("m2", "m²")]
CODES = [("AA", "Aa"), ("CO", "Co"), ("mM", "mm"), ("AABB", "aabb"), ("AbC", "abc"), ("a1", "A1")]


@pytest.fixture
def table(save):
    def table(values, **options):
        lines = [f"{value};{value}" for value in [values[0], *values, "other"] * 2]
        return read_table(save("\n".join(["x;y", *lines])), **options)

    return table


@pytest.mark.parametrize("values", SAME)
def test_plainly_the_same(table, values):
    target, feature = read_target(table(values), "y", None), read_column(table(values), "x")
    assert set(target.y) == set(feature.values) == {values[0], "other"}
    for (note,) in (target.notes, feature.notes):
        assert f"{values[0]!r} = {values[1]!r}" in note


@pytest.mark.parametrize("values", DIFFERENT + CODES)
def test_different_categories_stay_apart(table, values):
    assert set(read_column(table(values), "x", "categorical").values) == {*values, "other"}


@pytest.mark.parametrize("values", DIFFERENT)
def test_different_classes_stay_apart(table, values):
    assert set(read_target(table(values), "y", None).y) == {*values, "other"}


@pytest.mark.parametrize("values", CODES)
def test_classes_that_differ_only_in_case_are_asked_about(table, values):
    with pytest.raises(ValueError, match="--letter-case keep .* --letter-case ignore"):
        read_target(table(values), "y", None)
    assert len(set(read_target(table(values, letter_case="keep"), "y", None).y)) == 3
    assert len(set(read_target(table(values, letter_case="ignore"), "y", None).y)) == 2


def test_the_marker_na_leaves_sodium_its_label(table):
    assert set(read_target(table(["NA", "Na"]), "y", "NA").y) == {None, "Na", "other"}


def test_a_marker_is_found_in_any_plain_spelling(table):
    assert set(read_target(table(["a", "-1", "-1.0"]), "y", "-1").y) == {None, "a", "other"}
    assert set(read_target(table(["a", "TODO", "todo"]), "y", "todo").y) == {None, "a", "other"}


def test_an_option_takes_only_its_values(table):
    with pytest.raises(ValueError, match="letter_case must be one of 'keep', 'ignore'"):
        table(["a"], letter_case="yes")
