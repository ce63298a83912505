"""From no labels onwards, through the file alone."""

import re

import numpy as np
import pandas as pd
import pytest

from tsvm_lib import datasets
from tsvm_lib.cli.main import main
from tsvm_lib.tables import read_table, table_from_frame
from tsvm_lib.tables.labelling import label_table

ADDED = ["predicted", "confidence", "review"]


@pytest.fixture
def flowers():
    """300 rows in three clusters, with their true classes."""
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=300)
    X = rng.normal(size=(300, 2)) + 5 * np.array([[0, 0], [1, 0], [0, 1]])[codes]
    frame = pd.DataFrame(X.round(2), columns=["width", "height"])
    return frame.assign(kind=np.array(["iris", "lily", "rose"])[codes])


def with_labels(frame, n):
    return frame.assign(kind=frame["kind"].where(frame.index < n, ""))


@pytest.fixture
def label(tmp_path, capsys):
    def label(frame, *options, suffix=".csv"):
        """What the command wrote, as text, and what it said."""
        frame.to_csv(tmp_path / "in.csv", index=False)
        out = tmp_path / f"out{suffix}"
        arguments = [tmp_path / "in.csv", "--target", "kind", "--out", out, *options]
        assert main(["label", *map(str, arguments)]) == 0
        return read_table(out).cells.reset_index(drop=True), capsys.readouterr().out

    return label


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("n_labels", [0, 1])
def test_without_two_classes_it_marks_a_first_batch(flowers, label, tmp_path, n_labels, suffix):
    report = tmp_path / "r.html"
    out, said = label(
        with_labels(flowers, n_labels), "--next", 6, "--report", report, suffix=suffix
    )
    assert out["review"].value_counts().to_dict() == {"": 294, "label next": 6}
    assert flowers["kind"][(out["review"] != "") | (out["kind"] != "")].nunique() == 3
    assert (out["predicted"] == out["kind"]).all()
    assert said.startswith("No predictions yet")
    assert "No predictions yet" in report.read_text("utf-8")


def test_rounds_add_no_columns_and_remember_the_checks_of_a_sorted_table(flowers, label):
    frame, truth = with_labels(flowers, 0), flowers["kind"]
    for number in range(4):
        frame, said = label(frame)
        assert list(frame) == [*flowers, *ADDED]
        if number > 1:
            assert int(re.search(r"(\d+) random rows", said)[1]) >= 5 * (number - 1)
        frame["kind"] = truth.where(frame["review"].isin(["label next", "check"]), frame["kind"])
        order = frame.sample(frac=1, random_state=number).index
        frame, truth = frame.loc[order].reset_index(drop=True), truth[order].reset_index(drop=True)
    assert np.mean(frame["predicted"] == truth) > 0.95


def test_checks_measure_the_earlier_predictions(flowers, label):
    out, _ = label(with_labels(flowers, 30), "--check", 8)
    rows = out.index[out["review"] == "check"]
    out.loc[rows, "kind"] = "rose"
    out.loc[rows, "predicted"] = ["ROSE"] * 5 + ["lily"] * 3
    out.loc[rows, "confidence"] = ["0.99"] * 3 + ["0.5"] * 4 + ["0.95"]
    _, said = label(out)
    assert "checked, 5 of 8 were right" in said
    assert "0.9 or more, 3 of 4 were right" in said


def test_a_class_without_a_label_is_sought(flowers):
    frame = flowers.assign(kind=with_labels(flowers, 60)["kind"].replace("rose", ""))
    asked = label_table(table_from_frame(frame)).label_next(5).index - 1
    assert "rose" in set(flowers["kind"][asked])


@pytest.mark.parametrize("n_labels", [150, 700])
def test_wrong_labels_are_kept_and_marked(n_labels):
    data = datasets.load("pendigits")
    rows = np.flatnonzero(data.y < 4)[:1000]
    given, wrong = data.y[rows].copy(), np.arange(10) * (n_labels // 10)
    given[wrong] = (given[wrong] + 1) % 4
    frame = with_labels(pd.DataFrame(data.X[rows]).assign(kind=given.astype(str)), n_labels)
    result = label_table(table_from_frame(frame))
    is_marked = (result.rows["review"] == "doubtful").to_numpy()
    assert is_marked[wrong].sum() >= 8
    assert is_marked.sum() <= 10 + n_labels / 30
    assert result.rows["predicted"].tolist()[:n_labels] == frame["kind"].tolist()[:n_labels]


@pytest.mark.parametrize("own", ["review", "Review", "predicted", "confidence"])
def test_a_column_of_the_users_with_one_of_our_names_stays_a_feature(flowers, label, own):
    words = flowers["kind"].map({"iris": "poor", "lily": "check", "rose": "good"})
    frame = with_labels(pd.DataFrame({own: words, "kind": flowers["kind"]}), 30)
    once, _ = label(frame)
    twice, _ = label(once)
    assert twice.equals(once)
    assert once[own].equals(words)
    assert list(once)[2:] == [f"tsvm {n}" if n == own.lower() else n for n in ADDED]
    assert once.iloc[:, 2].equals(flowers["kind"])


def test_notes_among_the_marks_are_kept(flowers, label):
    out, _ = label(with_labels(flowers, 30))
    out.loc[100, "review"] = "ask the gardener"
    again, said = label(out)
    assert list(again) == [*flowers, "previous review", *ADDED]
    assert again["previous review"].equals(out["review"])
    assert "'previous review'" in said


def test_an_output_without_the_review_column_is_kept_whole(flowers, label):
    out, _ = label(with_labels(flowers, 30))
    again, _ = label(out.drop(columns="review"))
    assert list(again) == [*flowers, "previous predicted", "previous confidence", *ADDED]
    assert again["previous confidence"].equals(again["confidence"])
    assert label(again)[0].equals(again)


def test_a_class_that_is_almost_never_predicted_is_named(label):
    rng = np.random.default_rng(0)
    is_rare = np.arange(600) % 8 == 0
    X = rng.normal(size=(600, 3)) + 0.3 * is_rare[:, None]
    frame = with_labels(
        pd.DataFrame(X).add_prefix("x").assign(kind=np.where(is_rare, "fraud", "ok")), 160
    )
    plain, said = label(frame)
    assert re.search("Almost never predicted: 'fraud'.*--class-weight balanced", said)
    balanced, said = label(frame, "--class-weight", "balanced")
    assert "Almost never" not in said
    found = [(out["predicted"][160:][is_rare[160:]] == "fraud").sum() for out in (plain, balanced)]
    assert found[1] > found[0] + 10


def test_groups_are_held_out_together_and_are_no_feature():
    rng = np.random.default_rng(0)
    patient = np.arange(400) % 20
    X = rng.normal(size=(20, 8))[patient] + 0.3 * rng.normal(size=(400, 8))
    frame = pd.DataFrame(X).assign(patient=[f"p{n}" for n in patient])
    frame["kind"] = rng.permutation(["ill", "well"] * 10)[patient]  # nothing tells a new patient's
    table = table_from_frame(with_labels(frame, 80))
    grouped = label_table(table, groups="Patient")
    assert "patient" not in grouped.features.columns["column"].tolist()
    assert grouped.accuracy.estimate < 0.75 < 0.9 < label_table(table).accuracy.estimate


def test_a_later_table_gets_the_same_model(flowers, label, tmp_path):
    earlier, _ = label(with_labels(flowers, 30))
    earlier.to_csv(tmp_path / "earlier.csv", index=False)
    rows = flowers.index[30:][flowers["kind"][30:] == "rose"]  # on another scale, if scaled apart
    later = flowers.loc[rows, ["height", "width"]].rename(columns=str.upper).assign(note="new")
    options = "--learn-from", tmp_path / "earlier.csv", "--report", tmp_path / "r.html"
    out, said = label(later, *options)
    assert list(out) == [*later, *ADDED]
    assert out[ADDED[:2]].equals(earlier.loc[rows, ADDED[:2]].reset_index(drop=True))
    assert said.startswith("Expected accuracy")

    out["kind"] = np.where(out["review"] == "check", "Lily", "")
    again, said = label(out, *options)
    assert said.startswith("Expected accuracy: 0%")
    assert (again["review"] == "doubtful").sum() == 5


def test_a_later_table_that_lacks_a_column_is_refused(flowers):
    earlier = table_from_frame(with_labels(flowers, 30))
    with pytest.raises(ValueError, match="learned from 'height', which this table lacks"):
        label_table(table_from_frame(flowers[["width"]]), learn_from=earlier)
    with pytest.raises(ValueError, match="no labels"):
        label_table(earlier, learn_from=table_from_frame(with_labels(flowers, 0)))


def test_a_later_table_in_other_units_is_pointed_out(flowers):
    earlier = table_from_frame(with_labels(flowers, 30))
    later = table_from_frame(
        flowers[["width", "height"]].assign(height=flowers["height"] * 10 + 50)
    )
    assert any("'height' are far" in note for note in label_table(later, learn_from=earlier).notes)


def test_svmlight_zeros_stay_unlabelled_when_the_first_class_is_1(save, tmp_path):
    def run(path, out):
        assert main(["label", str(path), "--out", str(tmp_path / out)]) == 0
        return read_table(tmp_path / out).cells

    first = run(save("".join(f"0 1:{i} 2:1\n" for i in range(20)), "t.dat"), "one.csv")
    first.iloc[0, 0] = "1"
    assert set(run(save(first.to_csv(index=False)), "two.csv")["predicted"]) == {"1", ""}


def test_rows_that_the_model_learned_from_do_not_measure_it(flowers):
    shuffled = flowers.assign(kind=np.random.default_rng(0).permutation(flowers["kind"]))
    earlier = table_from_frame(shuffled)
    later = pd.concat([shuffled, with_labels(flowers, 0)[:20]])
    result = label_table(table_from_frame(later), learn_from=earlier)
    assert not result.is_measured
    assert result.accuracy.low < 1 / 3 < result.accuracy.high
