"""From a partly labelled table to a label and a confidence for every row."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsvm_lib import TSVM
from tsvm_lib._support.sampling import projection
from tsvm_lib.tables.features import Features, encode_features
from tsvm_lib.tables.table import Table
from tsvm_lib.tables.target import Target, read_target
from tsvm_lib.tuning.gain import CONFIDENCE


@dataclass
class Labelling:
    """A labelled table, with everything that led to the labels."""

    table: Table
    target: Target
    features: Features
    model: TSVM
    rows: pd.DataFrame  # by row number: labelled, predicted, confidence, runner_up, margin

    @property
    def notes(self) -> list[str]:
        """What was dropped, assumed or found doubtful."""
        return self.table.notes + self.target.notes + self.features.notes

    def class_counts(self) -> pd.DataFrame:
        """For each class, the labels that were given and the ones that were predicted."""
        counts = pd.crosstab(self.rows["predicted"], self.rows["labelled"])
        counts = counts.reindex(columns=[True, False], fill_value=0)
        return counts.set_axis(["given", "predicted"], axis=1).rename_axis("class")

    def verdict(self) -> str:
        """Whether the unlabelled rows helped, in a sentence or two."""
        if self.rows["labelled"][self.features.is_data].all():
            return "Every row already has a label, so there was nothing to predict."
        gain = self.model.gain_
        answer = f"The unlabelled rows {gain.verdict}."
        if gain.verdict == "unclear":
            answer = "It is unclear whether the unlabelled rows helped."
        return (
            f"{answer} Against an SVM on the labelled rows alone, the estimated gain in accuracy "
            f"is {100 * gain.estimate:+z.1f} points ({CONFIDENCE:.0%} interval "
            f"{100 * gain.low:+z.1f} to {100 * gain.high:+z.1f})."
        )

    def label_next(self, count: int = 10) -> pd.DataFrame:
        """The unlabelled rows whose two likeliest classes are closest, without duplicates."""
        rows = self.rows.assign(key=projection(self.features.X))  # equal rows get equal keys
        is_candidate = ~rows["labelled"] & self.features.is_fitted
        rows = rows[is_candidate].sort_values("margin", kind="stable")
        rows = rows.drop_duplicates("key").head(max(count, 0)).drop(columns=["labelled", "key"])
        first = self.table.cells.columns.drop(self.target.column)[0]  # usually names the row
        names = self.table.cells[first].reindex(rows.index).str[:30]
        return pd.concat([names, rows], axis=1)


def label_table(
    table: Table,
    target: str | None = None,
    *,
    roles: Mapping[str, str] | None = None,
    unlabelled: str | None = None,
    verbose: bool = False,
) -> Labelling:
    """Fit `TSVM()` to all rows. Given labels are kept, with confidence 1.

    `roles` maps column names to numeric, categorical, text or ignore. `unlabelled` is one more
    marker for rows without a label. `verbose` shows a progress bar.
    """
    labels = read_target(table, target, unlabelled, roles)
    features = encode_features(table, labels, roles)
    # The zeros that stand for a row without values are no evidence, so it has no weight.
    model = TSVM(unlabeled=None, verbose=verbose).fit(features.X, labels.y, features.is_fitted)
    probability = model.label_distributions_.copy()
    probability[~features.is_fitted] = probability[features.is_fitted].mean(axis=0)

    order = np.argsort(-probability, axis=1, kind="stable")[:, :2]
    best, second = np.take_along_axis(probability, order, axis=1).T
    labelled = pd.notna(labels.y)
    rows = pd.DataFrame({"labelled": labelled}, table.cells.index.rename("row"))
    rows["predicted"] = np.where(labelled, labels.y, model.classes_[order[:, 0]])
    rows["confidence"] = np.where(labelled, 1, best.round(4))
    rows["runner_up"] = np.where(labelled, np.nan, model.classes_[order[:, 1]])
    rows["margin"] = np.where(labelled, 1, best - second)
    rows.loc[~features.is_data, "predicted":] = np.nan
    return Labelling(table, labels, features, model, rows)
