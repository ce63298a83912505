"""A labelled table, and what can be asked of it: its accuracy, its doubts, the rows to review."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances_argmin_min

from tsvm_lib import TSVM
from tsvm_lib._support import Array
from tsvm_lib.review import checks
from tsvm_lib.review.held_out import HeldOut, hold_out
from tsvm_lib.review.selection import choose_rows
from tsvm_lib.tables import summary
from tsvm_lib.tables.features import Features
from tsvm_lib.tables.results import CHECK, DOUBTFUL, LABEL_NEXT, is_one_of
from tsvm_lib.tables.spellings import as_known
from tsvm_lib.tables.table import Table
from tsvm_lib.tables.target import Target
from tsvm_lib.tuning.accuracy import Accuracy

MIN_CHECKS = 5
SAME_ROW = 1e-4  # a smaller distance between encoded rows is rounding
NAME_LENGTH = 60  # of the cell that names a row in a list


@dataclass
class Labelling:
    """A labelled table, with everything that led to the labels.

    model : None if fewer than two classes have a label.
    earlier : the table that the model was fitted to, if that is another one.
    rows : by row number: labelled, predicted, confidence, runner_up, margin and review.
    """

    table: Table
    target: Target
    features: Features
    model: TSVM | None
    rows: pd.DataFrame
    earlier: "Labelling | None" = None
    _chosen: Array = field(default_factory=lambda: np.empty(0, int), repr=False)

    @property
    def notes(self) -> list[str]:
        """What was dropped, assumed or found doubtful."""
        own = self.table.notes + self.target.notes + self.features.notes
        if self.earlier:
            own += [f"{self.earlier.table.path.name}: {note}" for note in self.earlier.notes]
        return own

    @property
    def pool(self) -> Array:
        """The positions of the unlabelled rows that have features."""
        return np.flatnonzero(pd.isna(self.target.y) & self.features.is_fitted)

    @cached_property
    def random_rows(self) -> Array:
        """The positions of the labelled rows that are known to be a random sample."""
        is_labelled = pd.notna(self.target.y)
        in_queue = checks.random_sample(self.features.queue, is_labelled)
        rows = np.union1d(in_queue, np.flatnonzero(self._was_marked_check & is_labelled))
        if self.earlier is None or not len(rows):
            return rows
        # This table may repeat rows that the model learned from, which would flatter it.
        learned = self.earlier.features.X[np.flatnonzero(pd.notna(self.earlier.target.y))]
        _, distances = pairwise_distances_argmin_min(self.features.X[rows], learned)
        return rows[distances > SAME_ROW]

    @cached_property
    def held_out(self) -> HeldOut:
        """The model's probabilities for the labelled rows, where it has not seen their labels."""
        assert self.model is not None
        if self.earlier is None:
            return hold_out(self.model)
        codes = pd.Index(self.model.classes_).get_indexer(self.target.y)
        rows = np.flatnonzero((codes >= 0) & self.features.is_fitted)
        probabilities = np.empty((0, len(self.model.classes_)))
        if len(rows):
            probabilities = self.model.predict_proba(self.features.X[rows])
        noise = self.earlier.held_out.noise
        return HeldOut(rows, codes[rows], probabilities, noise, np.ones(len(rows)))

    @cached_property
    def accuracy(self) -> Accuracy | None:
        """The expected accuracy on the unlabelled rows. None if there are none, or no model."""
        source = self.earlier or self
        if self.model is None or not len(self.pool):
            return None
        if self.is_measured:
            predicted = self.model.predict(self.features.X[self.random_rows])
            return checks.measured_accuracy(predicted == self.target.y[self.random_rows])
        if not source.has_chosen_labels or not len(source.held_out.rows):
            return self.model.accuracy_
        is_random = np.isin(source.held_out.rows, source.random_rows)
        confidence = self.rows["confidence"].to_numpy(float)[self.pool]
        labels = pd.Series(source.target.y)[source.features.is_fitted].dropna()
        lone = labels.drop_duplicates(keep=False).index.isin(source.random_rows).tolist()
        return checks.accuracy_after_choosing(source.held_out, is_random, confidence, lone)

    @property
    def is_measured(self) -> bool:
        """Whether this table has random labelled rows that the model has never seen."""
        return self.earlier is not None and len(self.random_rows) >= MIN_CHECKS

    @property
    def has_chosen_labels(self) -> bool:
        """Whether an earlier round has suggested rows, or the fit found the labels to be hard."""
        is_reweighted = self.model is not None and self.model.class_prior is not None
        return is_reweighted or "review" in self.table.earlier.latest

    def checked(self) -> pd.DataFrame:
        """The last round's `check` rows that have a label now: confidence, and is_right."""
        latest, cells = self.table.earlier.latest, self.table.cells
        if not {"predicted", "review"} <= set(latest):
            return pd.DataFrame({"confidence": [], "is_right": []})
        labels = pd.Series(self.target.y, cells.index)
        rows = self._was_marked_check & labels.notna() & (cells[latest["predicted"]] != "")
        classes = labels.dropna().unique().tolist()
        predicted = as_known(
            cells[latest["predicted"]][rows], classes, self.table.options.letter_case
        )
        confidence = cells[latest["confidence"]][rows].str.replace(",", ".")
        confidence = pd.to_numeric(confidence, errors="coerce")
        return pd.DataFrame({"confidence": confidence, "is_right": predicted == labels[rows]})

    def doubtful(self) -> pd.DataFrame:
        """The given labels that the model disputes, the least likely first."""
        if self.model is None:
            return pd.DataFrame(columns=["given", "likelier", "its probability"])
        held_out, classes = self.held_out, self.model.classes_
        order = np.argsort(-held_out.chance_of_noise, kind="stable")
        order = order[held_out.is_doubtful[order]]
        columns = {
            "given": classes[held_out.codes[order]],
            "likelier": classes[held_out.probabilities[order].argmax(axis=1)],
            "its probability": held_out.probabilities[order].max(axis=1),
        }
        return self._named(pd.DataFrame(columns, self.rows.index[held_out.rows[order]]))

    def label_next(self, count: int = 10) -> pd.DataFrame:
        """The unlabelled rows most worth labelling, the best first, and without duplicates."""
        rows = self.rows.iloc[self._choose(count)].drop(columns=["labelled", "review"])
        return self._named(rows[[]] if self.model is None else rows)

    def class_counts(self) -> pd.DataFrame:
        """For each class, the labels that were given and the ones that were predicted."""
        is_given, classes = self.rows["labelled"], self.rows["predicted"]
        counts = {"given": classes[is_given], "predicted": classes[~is_given]}
        names = sorted({*classes.dropna().unique(), *(self.model.classes_ if self.model else [])})
        table = pd.DataFrame({kind: part.value_counts() for kind, part in counts.items()}, names)
        return table.fillna(0).astype(int).rename_axis("class")

    def verdict(self) -> str:
        """Whether the unlabelled rows helped, in a sentence or two."""
        return summary.verdict(self)

    def mark(self, n_next: int, n_check: int) -> None:
        """Fill in the column `review`."""
        review = np.full(len(self.rows), "", object)
        review[self._choose(n_next)] = LABEL_NEXT
        if self.model is not None:
            waiting = self.features.queue[np.isin(self.features.queue, self.pool)]
            review[waiting[review[waiting] == ""][:n_check]] = CHECK
            review[self.held_out.rows[self.held_out.is_doubtful]] = DOUBTFUL
        self.rows["review"] = review

    def _choose(self, count: int) -> Array:
        if count > len(self._chosen):  # a shorter list is the start of a longer one
            labelled = np.flatnonzero(pd.notna(self.target.y) & self.features.is_fitted)
            margins = None if self.model is None else self.rows["margin"].to_numpy(float)
            kernel = None if self.model is None else self.model._function.kernel
            self._chosen = choose_rows(self.features.X, labelled, self.pool, count, margins, kernel)
        return self._chosen[: max(count, 0)]

    @property
    def _was_marked_check(self) -> Array:
        if "review" not in (latest := self.table.earlier.latest):
            return np.zeros(len(self.rows), bool)
        return (
            is_one_of(self.table.cells[latest["review"]], CHECK).to_numpy()
            & self.features.is_fitted
        )

    def _named(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The same rows after the table's first column, which usually names them."""
        first = self.table.cells.columns.drop(self.target.column, errors="ignore")[0]
        names = self.table.cells[first].reindex(rows.index)
        names = names.mask(names.str.len() > NAME_LENGTH, names.str[: NAME_LENGTH - 3] + "...")
        return pd.concat([names, rows], axis=1)
