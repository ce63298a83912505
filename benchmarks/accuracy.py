"""The accuracy of TSVM() beside SVC, self-training and label spreading.

    python -m benchmarks.accuracy [SUITE ...] [--out DIR] [--draws N] [--skip MODEL ...]

published100, published10 : the 2006 benchmark, features as given, on its 12 official splits.
tables : ten shipped sets of at most 2,000 shuffled, standardised rows. Each of ten draws has
    max(30, 5 a class) labels: two of each class, and the rest at random.
generated : problems where the cluster assumption is true, silent or false, or where the labels'
    class shares are not the pool's. Ten draws of 30 labels.

Errors are percentages of the unlabelled rows, whose true labels serve for scoring only.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse, stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC
from tqdm import tqdm

from benchmarks import inputs
from tsvm_lib import TSVM, datasets, experiments
from tsvm_lib._support import Array
from tsvm_lib.datasets import Dataset
from tsvm_lib.experiments import Draw, LabeledOnly, PoolAsMinusOne

RIVALS = ("self-training", "label spreading")
# A generated problem, and how many labels each of its classes is given.
SHIFTS = {
    "shifted: even labels, pool 9 to 1": ("true: a rare class", (15, 15)),
    "shifted: labels 4 to 1, even pool": ("true: two Gaussians", (24, 6)),
    "shifted: labels 4 to 1, no clusters": ("silent: a plane through a cube", (24, 6)),
    "shifted: uneven labels, four classes": ("true: four classes", (18, 6, 3, 3)),
}
# The same, where the pool holds only the first class.
ONE_CLASS_POOLS = {
    "shifted: pool of one class, far apart": ("far apart", (15, 15)),
    "shifted: pool of one class in four": ("true: four classes", (8, 8, 7, 7)),
}


def published(n_labels: int, n_draws: int = 12) -> list[Draw]:
    sets = (experiments.official_draws(name, n_labels, n_draws) for name in datasets.BENCHMARK)
    return [draw for draws in sets for draw in draws]


def tables(n_draws: int = 10) -> list[Draw]:
    sets = (experiments.table_draws(name, n_draws=n_draws) for name in experiments.TABLES)
    return [draw for draws in sets for draw in draws]


def generated(n_draws: int = 10) -> list[Draw]:
    problems = inputs.assumptions()
    sets = [Dataset(name, X, y) for name, (X, y) in problems.items()]
    draws = experiments.draw_labels(sets, [30], n_draws)
    problems["far apart"] = inputs.far_apart()
    for name, (source, counts) in (SHIFTS | ONE_CLASS_POOLS).items():
        X, y = problems[source]
        for number in range(n_draws):
            rng, given = np.random.default_rng(number), np.full(len(y), np.nan)
            for code, count in enumerate(counts):
                given[rng.choice(np.flatnonzero(y == code), count, replace=False)] = code
            kept = (name in SHIFTS) | (y == 0) | ~np.isnan(given)
            draws.append(Draw(Dataset(name, X[kept], y[kept]), given[kept], number))
    return draws


SUITES: dict[str, Callable[..., list[Draw]]] = {
    "published100": partial(published, 100),
    "published10": partial(published, 10),
    "tables": tables,
    "generated": generated,
}


class Calibrated(ClassifierMixin, BaseEstimator):
    """Platt's scaling on five folds, or on as many as the smallest class allows."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Array) -> Self:
        self.classes_, counts = np.unique(y, return_counts=True)
        rows = np.arange(len(y))  # a class of one row cannot be held out
        folds = min(5, int(counts.min())) if counts.min() > 1 else [(rows, rows)]
        self.model_ = CalibratedClassifierCV(self.estimator, cv=folds, ensemble=False).fit(X, y)
        return self

    def predict_proba(self, X: Any) -> Array:
        return self.model_.predict_proba(X)

    def predict(self, X: Any) -> Array:
        return self.model_.predict(X)


def models(suite: str, X: Any) -> dict[str, Any]:
    if suite.startswith("published"):  # these features are not standardised, and Text is sparse
        svc, extra = SVC(C=1, kernel="linear") if sparse.issparse(X) else SVC(C=10), {}
    else:
        svc = SVC(C=10, gamma=1 / X.shape[1])
        extra = {"calibrated SVC": LabeledOnly(Calibrated(svc))}
    return {
        "SVC": LabeledOnly(svc),
        "self-training": PoolAsMinusOne(SelfTrainingClassifier(Calibrated(svc))),
        "label spreading": PoolAsMinusOne(LabelSpreading("knn")),
        "TSVM": TSVM(),
    } | extra


def measure(model: Any, draw: Draw) -> list[dict[str, Any]]:
    X, truth = draw.data.X[draw.pool], draw.data.y[draw.pool]
    inner = getattr(model, "estimator_", model)
    if isinstance(inner, LabelSpreading):
        return [{"error": np.mean(inner.transduction_[draw.pool] != truth)}]
    (row,) = (experiments.credit if inner is model else experiments.pool_error)(model, draw)
    if isinstance(inner, TSVM | Calibrated):
        misses = inner.predict_proba(X) - (truth[:, None] == inner.classes_)
        row["brier"] = np.mean(np.sum(misses**2, axis=1))
    return [row]


def run(suite: str, draws: list[Draw], skip: list[str]) -> pd.DataFrame:
    frames = []
    for draw in tqdm(draws, desc=suite, leave=False, disable=None):
        chosen = {name: m for name, m in models(suite, draw.data.X).items() if name not in skip}
        frames.append(experiments.compare(chosen, [draw], measure))
    return pd.concat(frames, ignore_index=True)


def show(title: str, table: pd.DataFrame, digits: int = 2) -> None:
    print(f"\n### {title}\n")
    rows = [["", *table.columns], ["---"] + ["---:"] * table.shape[1]]
    for name, values in table.iterrows():
        rows.append([name, *(f"{v:z.{0 if v % 1 == 0 else digits}f}" for v in values)])
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n", flush=True)


def report(suite: str, results: pd.DataFrame) -> None:
    def means(column: str) -> pd.DataFrame:
        return results.pivot_table(column, "dataset", "model", sort=False).dropna(axis=1)

    def with_mean(table: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([table, table.mean().to_frame("mean").T])

    errors = 100 * means("error").drop(columns="calibrated SVC", errors="ignore")
    errors["TSVM, round 0"] = 100 * means("round_0_error")["TSVM"]
    errors["its baseline_"] = 100 * means("baseline_error")["TSVM"]
    table = with_mean(errors)
    # A set without a single mistake would make the geometric mean 0, or undefined.
    ratios = errors.clip(lower=0.05).div(errors["SVC"].clip(lower=0.05), axis=0)
    table.loc["over SVC's error, geometric mean"] = stats.gmean(ratios)
    table.loc["worst loss to SVC (points)"] = errors.sub(errors["SVC"], axis=0).max()
    show(f"{suite}: error (%), mean of {results['draw'].nunique()} draws", table)
    if suite.startswith("published"):
        return
    show(f"{suite}: Brier score, summed over classes", with_mean(means("brier")), 3)
    fits = results[results["model"] == "TSVM"]
    audit = fits.groupby("dataset", sort=False).apply(experiments.audit_gain)
    audit.loc["all"] = experiments.audit_gain(fits)
    show(f"{suite}: `gain_` and its 90% interval against the true gain over `baseline_`", audit, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--out", type=Path, default=Path("runs/benchmarks"))
    parser.add_argument("--draws", type=int, help="by default 10, and all 12 official splits")
    parser.add_argument("--skip", nargs="+", choices=RIVALS, default=[], help="rivals to leave out")
    args = parser.parse_args()
    if unknown := set(args.suites) - set(SUITES):
        parser.error(f"unknown suite {unknown.pop()!r}; choose from {', '.join(SUITES)}")
    if args.draws is not None and args.draws < 1:
        parser.error("--draws must be at least 1")
    size = {"n_draws": args.draws} if args.draws else {}
    try:
        suites = {suite: SUITES[suite](**size) for suite in args.suites or SUITES}
    except ModuleNotFoundError as error:
        parser.error(str(error))
    args.out.mkdir(parents=True, exist_ok=True)
    for suite, draws in suites.items():
        results = run(suite, draws, args.skip)
        results.to_csv(args.out / f"accuracy_{suite}.csv", index=False)
        report(suite, results)


if __name__ == "__main__":
    main()
