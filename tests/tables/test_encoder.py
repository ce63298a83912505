"""`TableEncoder`: fitted once, it encodes later tables in the same way."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from tsvm_lib import TSVM
from tsvm_lib.tables import TableEncoder, load_table


def make_orders():
    rng = np.random.default_rng(0)
    words = ["late", "parcel", "refund", "broken", "thanks", "invoice", "address"]
    return pd.DataFrame(
        {
            "id": np.arange(60),
            "price": np.where(np.arange(60) == 3, np.nan, rng.lognormal(size=60).round(2)),
            "weight": [f"{n} kg" for n in rng.integers(1, 40, 60)],
            "colour": rng.choice(["Red", "Blue", ""], 60),
            "day": pd.date_range("2024-01-01", periods=60).strftime("%d/%m/%Y"),
            "gift": rng.random(60) < 0.5,
            "place": list(rng.normal(size=(60, 2))),
            "message": [" ".join(rng.choice(words, 4)) for _ in range(60)],
        }
    )


ORDERS = make_orders()


@pytest.fixture(scope="module")
def encoder():
    return TableEncoder().fit(ORDERS)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(
    rows=st.lists(st.integers(0, 59), min_size=1, max_size=5),
    columns=st.permutations(list(ORDERS)),
)
def test_a_row_is_encoded_alike_in_any_company(encoder, rows, columns):
    later = ORDERS.iloc[rows][columns].assign(extra=1)
    np.testing.assert_allclose(encoder.transform(later), encoder.transform(ORDERS)[rows], atol=1e-6)


def test_it_agrees_with_the_command_and_with_standardising_by_hand(tmp_path):
    frame = ORDERS.drop(columns="place")
    frame.assign(label=["a", "b"] * 30).to_csv(tmp_path / "t.csv", index=False)
    X = TableEncoder().set_output(transform="pandas").fit_transform(frame)
    np.testing.assert_allclose(X, load_table(tmp_path / "t.csv")[0], atol=1e-6)
    price = frame["price"].fillna(frame["price"].median())
    np.testing.assert_allclose(X["price"], (price - price.mean()) / price.std(ddof=0))
    assert X["colour_Red"].tolist() == (frame["colour"] == "Red").tolist()


def test_feature_names(encoder):
    names = encoder.get_feature_names_out().tolist()
    assert names[:6] == ["price", "weight", "colour_", "colour_Blue", "colour_Red", "day"]
    assert names[6:11] == ["gift_false", "gift_true", "place_0", "place_1", "message_0"]
    assert len(names) == encoder.transform(ORDERS).shape[1]


def test_other_spellings_are_known_and_unseen_categories_are_none(encoder):
    X = encoder.transform(ORDERS[:3].assign(colour=["RED ", "green", None]))
    assert X[:, 2:5].tolist() == [[0, 0, 1], [0, 0, 0], [1, 0, 0]]


def test_a_later_date_counts_as_the_last(encoder):
    later = encoder.transform(ORDERS[:1].assign(day="2025-06-01"))
    assert later[0, 5] == pytest.approx(encoder.transform(ORDERS)[-1, 5])


@pytest.mark.parametrize(
    ("later", "message"),
    [
        (ORDERS.drop(columns="price"), "'price', which this table lacks"),
        (ORDERS.assign(price="cheap"), "'price' held numbers"),
        (ORDERS.assign(day="soon"), "'day' held times"),
        (ORDERS.assign(weight="500 g"), "was in 'kg'"),
        (ORDERS.assign(place="[1, 2, 3]"), "lists of 2 numbers"),
        (ORDERS[:0], "empty"),
    ],
)
def test_a_table_that_does_not_match_is_refused(encoder, later, message):
    with pytest.raises(ValueError, match=message):
        encoder.transform(later)


def test_a_saved_pipeline_labels_a_table_with_other_shares():
    frame = pd.DataFrame({"size": np.r_[0:30, 100:130] * 1.5, "shop": ["a", "b"] * 30})
    y = np.where(np.arange(60) % 10 == 0, np.where(frame["size"] > 100, "large", "small"), None)
    pipeline = clone(make_pipeline(TableEncoder(), TSVM())).fit(frame, y)
    later = frame[frame["size"] > 100].assign(shop="b")
    assert set(pickle.loads(pickle.dumps(pipeline)).predict(later)) == {"large"}
