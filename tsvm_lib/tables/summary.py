"""What a labelling has to say, in plain sentences. The command and its report both use them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tsvm_lib.review.checks import measured_accuracy
from tsvm_lib.tables.results import CHECK, DOUBTFUL, LABEL_NEXT
from tsvm_lib.tables.table import listing
from tsvm_lib.tuning.accuracy import Accuracy
from tsvm_lib.tuning.gain import CONFIDENCE

if TYPE_CHECKING:
    import pandas as pd

    from tsvm_lib.tables.outcome import Labelling

CONFIDENT = 0.9  # the confidence from which a row counts as confident
SELDOM = (
    0.25  # of its share of the labels: a class that is predicted less is almost never predicted
)
MIN_EXPECTED_ROWS = 10  # with fewer, so low a share may be chance


def what_was_done(result: Labelling) -> str:
    n_rows, n_given = len(result.rows), result.rows["labelled"].sum()
    read = f"Read {count(n_rows, 'row')}; {n_given:,} with a label in {result.target.column!r}."
    if result.model is None:
        return read
    n_predicted = result.rows["predicted"].count() - n_given
    done = f"{read} Predicted a label for {count(n_predicted, 'row')}"
    if result.earlier is None:
        return f"{done}."
    n_earlier = result.earlier.rows["labelled"].sum()
    return f"{done}, from the {n_earlier:,} labels of {result.earlier.table.path.name}."


def headline(result: Labelling) -> str:
    """The expected accuracy, or why there is none."""
    if result.model is None:
        return "No predictions yet: they need labelled rows of at least two classes."
    if result.accuracy is None:
        return "No row needs a prediction, so there is no accuracy to expect."
    if result.accuracy.high - result.accuracy.low == 1:
        return (
            "Expected accuracy: unknown (0% to 100%), as no class has a label to spare for a test."
        )
    return f"Expected accuracy: {_with_interval(result.accuracy)}."


def basis(result: Labelling) -> list[str]:
    """What the expected accuracy rests on, and what the last round's checks showed."""
    said, source = [], result.earlier or result
    if result.accuracy is not None and result.accuracy.high - result.accuracy.low < 1:
        if result.is_measured:
            said.append(
                f"That is measured on {len(result.random_rows):,} random rows of this table."
            )
        elif source.has_chosen_labels and not len(source.random_rows):
            said.append(
                "Chosen rows are no fair sample, so that is rough until `check` rows have labels."
            )
        elif source.has_chosen_labels:
            said.append(
                f"Chosen rows are no fair sample, so that rests most on the "
                f"{count(len(source.random_rows), 'random row')} labelled so far. More narrow it."
            )
        else:
            said.append("That holds if the labelled rows were picked at random.")
        if result.earlier and not result.is_measured:
            said.append("It takes this table's rows to be like those of the earlier one.")
    if len(checked := result.checked()):
        confident = checked[checked["confidence"] >= CONFIDENT]
        said.append(f"Of the earlier predictions that you checked, {_score(checked['is_right'])}.")
        among = _score(confident["is_right"]) if len(confident) else "none was checked"
        said.append(f"Of those with a confidence of {CONFIDENT} or more, {among}.")
    return said


def warnings(result: Labelling) -> list[str]:
    """Names the classes that are almost never predicted."""
    if result.model is None:
        return []
    given = (result.earlier or result).class_counts()["given"]
    predicted = result.class_counts()["predicted"].reindex(given.index, fill_value=0)
    expected = given / given.sum() * predicted.sum()
    seldom = predicted[(predicted < SELDOM * expected) & (expected >= MIN_EXPECTED_ROWS)]
    if seldom.empty:
        return []
    advice = "label more of their rows" if len(seldom) > 1 else "label more of its rows"
    if result.model.class_weight is None:
        advice += ", or pass --class-weight balanced, which finds more at the cost of false alarms"
    return [
        f"Almost never predicted: {listing(seldom.index.tolist())}, for {seldom.sum():,} of "
        f"{predicted.sum():,} rows, despite {given[seldom.index].sum() / given.sum():.0%} of the "
        f"labels. If that is too few, {advice}."
    ]


def next_steps(result: Labelling) -> list[str]:
    marks, column = result.rows["review"].value_counts(), result.target.column
    steps = {
        LABEL_NEXT: "label these, which teach the model most",
        CHECK: "label these too, all of them: they are random, and measure the accuracy",
        DOUBTFUL: "look at these labels again, since the model disputes them",
    }
    if result.model is None:
        steps[LABEL_NEXT] = "label these, which are spread over the table"
    if result.earlier:
        steps[LABEL_NEXT] = f"label these and add them to {result.earlier.table.path.name}"
    said = [
        f"{mark!r} ({count(marks[mark], 'row')}): {steps[mark]}." for mark in steps if mark in marks
    ]
    if said:
        is_new = not result.table.has_column(column)
        said.append(
            f"Write the labels in {'a new column' if is_new else 'the column'} {column!r}, save "
            "the file, and run the command on that file."
        )
    return said


def verdict(result: Labelling) -> str:
    if result.model is None:
        return headline(result)
    if not len((result.earlier or result).pool):
        return "Every row that the model learned from has a label, so none could help without one."
    gain = result.model.gain_
    answer = f"The unlabelled rows {gain.verdict}."
    if gain.verdict == "unclear":
        answer = "It is unclear whether the unlabelled rows helped."
    return (
        f"{answer} Against an SVM on the labelled rows alone, the estimated gain in accuracy "
        f"is {100 * gain.estimate:+z.1f} points ({CONFIDENCE:.0%} interval "
        f"{100 * gain.low:+z.1f} to {100 * gain.high:+z.1f})."
    )


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _score(is_right: pd.Series) -> str:
    accuracy = measured_accuracy(is_right.to_numpy(bool))
    return f"{is_right.sum():,} of {len(is_right):,} were right: {_with_interval(accuracy)}"


def _with_interval(accuracy: Accuracy) -> str:
    interval = f"{CONFIDENCE:.0%} interval {accuracy.low:.0%} to {accuracy.high:.0%}"
    return f"{accuracy.estimate:.0%} ({interval})"
