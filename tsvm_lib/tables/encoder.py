"""From a table's columns to one matrix, in which each column weighs about the same.

No step sees a row's class, so all of them may learn from the unlabelled rows too.
"""

from collections.abc import Iterator, Mapping
from copy import copy
from itertools import groupby
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.utils.validation import check_is_fitted

from tsvm_lib._support import Array
from tsvm_lib.tables.later import pattern_of, read_like
from tsvm_lib.tables.roles import Column, read_column
from tsvm_lib.tables.table import Options, Table, check_size, listing
from tsvm_lib.tables.typed_files import table_from_frame
from tsvm_lib.text import TextEncoder

Columns = dict[str, Column]


class TableEncoder(TransformerMixin, BaseEstimator):
    """Encodes a data frame as `tsvm label` does, and every later one in the same way.

    Parameters
    ----------
    roles : maps column names to numeric, categorical, text or ignore. The others are recognised.
    text_model : "auto", "tfidf", or a pretrained model's name or folder, as in `TextEncoder`.
    decimal, date_order, letter_case : settle what the cells leave in doubt, as in `read_table`.
    verbose : show a progress bar while a pretrained model reads texts.

    Attributes
    ----------
    columns_ : a data frame of each column's name, its role, and what was done with it.
    notes_ : advice, such as that a pretrained text model would help.
    """

    def __init__(
        self,
        roles: Mapping[str, str] | None = None,
        text_model: str = "auto",
        decimal: str | None = None,
        date_order: str | None = None,
        letter_case: str | None = None,
        verbose: bool = False,
    ) -> None:
        self.roles = roles
        self.text_model = text_model
        self.decimal = decimal
        self.date_order = date_order
        self.letter_case = letter_case
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Every column of X is a feature, so leave the labels out of it. `y` is not used."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        table = self._as_table(X)
        return self.fit_columns(self.read(table, list(table.cells)), slice(None))

    def transform(self, X: Any) -> Array:
        """Columns are found by name. Others are ignored, and a missing one is an error."""
        check_is_fitted(self, "columns_")
        return self.encode(self.read_later(self._as_table(X)), slice(None))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Such as `price`, `colour_red` and `message_17`."""
        check_is_fitted(self, "columns_")
        parts = (step.get_feature_names_out(names) for step, _, names in self._steps)
        return np.concatenate([np.asarray(names, object) for names in parts])

    def read(self, table: Table, names: list[str]) -> Columns:
        """The first half of a fit: give each of these columns its role, and read its cells."""
        asked = table.resolve(self.roles)
        columns = {name: read_column(table, name, asked.get(name)) for name in names}
        if not in_use(columns):
            reasons = "; ".join(f"{name!r} is {columns[name].action}" for name in names[:5])
            raise ValueError(f"No column is left to learn from: {reasons or 'there is only one'}")
        self._decimal = table.decimal
        return columns

    def fit_columns(self, columns: Columns, rows: Array | slice) -> Array:
        """The second half: fit to some rows of the columns, and return those rows' features."""
        self._steps, blocks, width = [], [], 0
        self.notes_: list[str] = []
        for names in _runs(in_use(columns)):
            values = _frame(columns, names, rows)
            step = self._transformer(columns[names[0]].role, values)
            blocks.append(step.fit_transform(values.to_numpy()))
            width += blocks[-1].shape[1]
            check_size(numbers=len(values) * width)
            self._steps.append((step, names, list(values)))
            if isinstance(step, TextEncoder):
                columns[names[0]].action = step.description_
                self.notes_ += [note for note in step.notes_ if note not in self.notes_]

        self._patterns = {name: pattern_of(column) for name, column in in_use(columns).items()}
        self.columns_ = account(columns, rows)
        self.n_features_in_, self.feature_names_in_ = len(columns), np.array(list(columns), object)
        return _side_by_side(blocks)

    def read_later(self, table: Table) -> Columns:
        """The columns that the fit used, from another table."""
        table = copy(table)
        table.decimal = table.decimal or self._decimal
        if missing := [name for name in self._patterns if not table.has_column(name)]:
            raise ValueError(
                f"The model learned from {listing(missing)}, which this table lacks. "
                f"Its columns are {listing(list(table.cells))}"
            )
        patterns = self._patterns.items()
        return {name: read_like(table, table.column(name), pattern) for name, pattern in patterns}

    def encode(self, columns: Columns, rows: Array | slice) -> Array:
        """The features of some rows of the columns from `read_later`."""
        frames = [_frame(columns, names, rows) for _, names, _ in self._steps]
        check_size(numbers=len(frames[0]) * len(self.get_feature_names_out()))
        pairs = zip(self._steps, frames, strict=True)
        return _side_by_side([step.transform(frame.to_numpy()) for (step, _, _), frame in pairs])

    def _transformer(self, role: str, values: pd.DataFrame) -> Any:
        if role == "text":
            return TextEncoder(self.text_model, self.verbose)
        if role == "categorical":
            categories = [sorted(cells.dropna().unique()) or [""] for _, cells in values.items()]
            return OneHotEncoder(categories=categories, handle_unknown="ignore")
        fill = SimpleImputer(strategy="median", keep_empty_features=True)
        if role == "date":  # later dates count as the last one: the model knows nothing of them
            return make_pipeline(fill, MinMaxScaler(clip=True), StandardScaler())
        return make_pipeline(fill, standardiser())

    def _as_table(self, X: Any) -> Table:
        if isinstance(X, Table):
            return X
        given = Options(
            decimal=self.decimal, date_order=self.date_order, letter_case=self.letter_case
        )
        return table_from_frame(pd.DataFrame(X), given)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def standardiser() -> Any:
    """Huge values' squares would overflow, and a narrow range of them would pass for a constant."""
    return make_pipeline(MaxAbsScaler(), StandardScaler(with_std=False), StandardScaler())


def in_use(columns: Columns) -> Columns:
    return {name: column for name, column in columns.items() if column.role != "ignore"}


def account(columns: Columns, rows: Array | slice) -> pd.DataFrame:
    """One line a column: its name, its role, and what is done with these rows of it."""
    lines = []
    for name, column in columns.items():
        action, is_filled = column.action, column.role in ("numeric", "date")
        if is_filled and (n_missing := np.isnan(column.values.to_numpy()[rows]).sum()):
            action += f"; {n_missing:,} missing, filled with the median"
        lines.append((name, column.role, action))
    return pd.DataFrame(lines, columns=["column", "role", "action"])


def _runs(columns: Columns) -> Iterator[list[str]]:
    """Neighbours of one role share a transformer, which is much faster. A text has its own."""
    for role, names in groupby(columns, lambda name: columns[name].role):
        if role == "text":
            yield from ([name] for name in names)
        else:
            yield list(names)


def _frame(columns: Columns, names: list[str], rows: Array | slice) -> pd.DataFrame:
    parts = []
    for name in names:
        values = columns[name].values
        parts.append(values.rename(name) if values.ndim == 1 else values.add_prefix(f"{name}_"))
    return pd.concat(parts, axis=1).iloc[rows]


def _side_by_side(blocks: list[Any]) -> Array:
    return np.hstack([block.toarray() if sparse.issparse(block) else block for block in blocks])
