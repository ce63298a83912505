"""`tsvm label` as an analyst uses it: on texts, in rounds, and with mistakes among the labels.

    python -m benchmarks.labelling [texts] [rounds] [mistakes] [--draws N] [--text-files FILE ...]

Every fit goes through `label_table`. The true labels play the analyst, and score the answers.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.accuracy import show
from tsvm_lib import datasets, experiments, hide_labels
from tsvm_lib._support import Array
from tsvm_lib.tables import table_from_frame
from tsvm_lib.tables.labelling import Labelling, label_table
from tsvm_lib.tables.results import ADDED
from tsvm_lib.text.sentence_model import SentenceModel, is_installed

BATCHES = (40, 20, 20, 20, 20)
RANDOM_BUDGETS = (120, 165, 240, 350)
N_LABELS, N_WRONG = 150, 10
MIN_ROWS = 500  # or the labels would use up the table


def label(frame: pd.DataFrame, labels: Array, is_known: Array, **options: Any) -> Labelling:
    table = table_from_frame(frame.assign(label=np.where(is_known, labels, "")))
    return label_table(table, "label", **options)


def error(result: Labelling, truth: Array) -> float:
    return 100 * np.mean((result.rows["predicted"].to_numpy() != truth)[result.pool])


def tables(seed: int) -> Iterator[tuple[str, pd.DataFrame, Array]]:
    for name in experiments.TABLES:
        data = experiments.shuffled_table(name, 2000, seed)
        if len(data.y) >= MIN_ROWS:
            yield name, pd.DataFrame(data.X), data.y.astype(str)


def on_text(name: str, frame: pd.DataFrame, seed: int) -> dict[str, Any]:
    truth, texts = frame["label"].to_numpy(str), frame["text"].tolist()
    codes = pd.factorize(truth)[0]
    known = ~np.isnan(hide_labels(codes, max(40, 5 * (codes.max() + 1)), [0, seed, 1], 2))

    def logistic(X: Any) -> float:
        peer = LogisticRegression(C=100, class_weight="balanced").fit(X[known], truth[known])
        return 100 * np.mean(peer.predict(X[~known]) != truth[~known])

    def ours(model: str) -> float:
        return error(label(frame[["text"]], truth, known, text_model=model, n_next=0), truth)

    row = {"set": name, "TF-IDF, logistic": logistic(TfidfVectorizer().fit_transform(texts))}
    row["`--text-model tfidf`"] = ours("tfidf")
    if is_installed():
        row["embeddings, logistic"] = logistic(SentenceModel().embed(texts))
        row["`tsvm label`"] = ours("auto")
    return row


def in_rounds(frame: pd.DataFrame, truth: Array, marks: list[str]) -> Iterator[Labelling]:
    """The result after each batch, if the analyst labels the rows that have these marks."""
    known = np.zeros(len(truth), bool)
    for size in (*BATCHES, 0):
        result = label(frame, truth, known, n_next=size)
        if known.any():
            yield result
        known = known | result.rows["review"].isin(marks).to_numpy()
        frame = frame.assign(**{name: result.rows[name].to_numpy() for name in ADDED})


def on_rounds(name: str, frame: pd.DataFrame, truth: Array) -> tuple[dict[str, Any], list[Any]]:
    errors: dict[str, Any] = {"set": name}
    intervals = []
    for marks in (["label next", "check"], ["label next"]):
        for number, result in enumerate(in_rounds(frame, truth, marks), 1):
            accuracy, expected = 100 - error(result, truth), result.accuracy
            if expected is not None:
                low, high = 100 * expected.low, 100 * expected.high
                record = {"round": f"{number}, {'with' if 'check' in marks else 'no'} checks"}
                record["labels"] = result.rows["labelled"].sum()
                record["coverage (%)"] = 100 * (low <= accuracy <= high)
                record["bias (points)"] = 100 * expected.estimate - accuracy
                intervals.append(record | {"width (points)": high - low})
    errors[f"{sum(BATCHES)} chosen"] = error(result, truth)
    for budget in RANDOM_BUDGETS:  # the rows are shuffled
        result = label(frame, truth, np.arange(len(truth)) < budget, n_next=0)
        errors[f"{budget} random"] = error(result, truth)
    return errors, intervals


def on_mistakes(name: str, frame: pd.DataFrame, truth: Array, seed: int) -> dict[str, Any]:
    rng, given, known = np.random.default_rng(seed), truth.copy(), np.arange(len(truth)) < N_LABELS
    for row in range(N_WRONG):
        given[row] = rng.choice(np.setdiff1d(truth, truth[row]))
    result = label(frame, given, known, n_next=0)
    is_marked = (result.rows["review"] == "doubtful").to_numpy()
    return {
        "set": name,
        "error (%)": error(result, truth),
        "wrong labels marked": is_marked[:N_WRONG].sum(),
        "right labels marked": is_marked[N_WRONG:].sum(),
    }


def by_set(rows: Any) -> pd.DataFrame:
    means = pd.DataFrame(rows).groupby("set", sort=False).mean()
    return pd.concat([means, means.mean().to_frame("mean").T])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help="texts, rounds or mistakes")
    parser.add_argument("--draws", type=int, default=4, help="default: 4")
    parser.add_argument(
        "--text-files", type=Path, nargs="+", default=[], help="CSV with columns text and label"
    )
    args = parser.parse_args()
    parts, seeds = args.parts or ["texts", "rounds", "mistakes"], range(args.draws)
    if unknown := set(parts) - {"texts", "rounds", "mistakes"}:
        parser.error(f"unknown part {unknown.pop()!r}")
    warnings.simplefilter("ignore")  # the peer has its defaults, converged or not
    run = Parallel(n_jobs=-1)

    if "texts" in parts:
        bank = datasets.load("banking77")
        sets = {"banking77": pd.DataFrame({"text": bank.X, "label": bank.y})}
        sets |= {path.name.split(".")[0]: pd.read_csv(path, dtype=str) for path in args.text_files}
        rows = run(delayed(on_text)(*item, seed) for item in sets.items() for seed in seeds)
        show("Short texts: error (%)", by_set(rows), 1)
    if "rounds" in parts:
        results = run(delayed(on_rounds)(*table) for seed in seeds for table in tables(seed))
        errors = by_set([row for row, _ in results])
        show("Chosen and random labels: error (%)", errors, 1)
        chosen, *random = errors.loc["mean"]
        worth = np.exp(np.interp(-chosen, np.negative(random), np.log(RANDOM_BUDGETS)))
        print(f"\nThe chosen labels are worth {worth:.0f} random ones, or the last budget if more.")
        intervals = pd.DataFrame([record for _, records in results for record in records])
        show("The expected accuracy", intervals.groupby("round", sort=False).mean(), 0)
    if "mistakes" in parts:
        rows = run(delayed(on_mistakes)(*table, seed) for seed in seeds for table in tables(seed))
        show(f"{N_WRONG} wrong labels among {N_LABELS}", by_set(rows), 1)


if __name__ == "__main__":
    main()
