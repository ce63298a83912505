"""A table's features, and which of its rows are data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler

from tsvm_lib._support import Array
from tsvm_lib.tables.encoder import Columns, TableEncoder, account, in_use, standardiser
from tsvm_lib.tables.non_data import seems_not_data
from tsvm_lib.tables.table import Table, check_size, listing, rows_listing
from tsvm_lib.tables.target import Target

FAR_OFF = 4  # standard deviations. A later table's median is seldom so far from the earlier mean


@dataclass
class Features:
    """The matrix for a model, with a row for each of the table's, and how it was made."""

    X: Any
    columns: pd.DataFrame  # one row a column: its name, its role, and what was done
    notes: list[str]
    is_data: Array  # false for totals, units and remarks
    is_fitted: Array  # the rows of data in which some feature has a value; others are zero
    encoder: Any  # a fitted TableEncoder, or the scaler of an svmlight matrix
    queue: Array  # the fitted rows in a random order, which is the same in every round


def encode_features(
    table: Table, target: Target, encoder: TableEncoder, left_out: Sequence[str] = ()
) -> Features:
    """Fit the encoder to every column but the target and those `left_out`."""
    if table.matrix is not None:
        scaler, action = _matrix_scaler(table.matrix)
        return _matrix_features(table, scaler.fit_transform(table.matrix), action, scaler)
    columns = encoder.read(table, list(table.cells.columns.drop([target.column, *left_out])))
    is_data, is_fitted, notes = _rows_of_data(table, target, columns)
    X = _with_zero_rows(encoder.fit_columns(columns, is_fitted), is_fitted)
    queue = _queue([columns[name].values for name in sorted(in_use(columns))], is_fitted)
    return Features(X, encoder.columns_, notes + encoder.notes_, is_data, is_fitted, encoder, queue)


def encode_like(table: Table, target: Target, earlier: Features) -> Features:
    """Encode a later table just as the earlier one was."""
    encoder = earlier.encoder
    if (table.matrix is None) != isinstance(encoder, TableEncoder):
        raise ValueError("One table is svmlight text and the other is not, so no column matches")
    if table.matrix is not None:
        matrix = table.matrix.copy()
        matrix.resize(matrix.shape[0], earlier.X.shape[1])  # new features mean nothing to the model
        action = earlier.columns["action"][0]
        return _matrix_features(table, encoder.transform(matrix), action, encoder)

    columns = encoder.read_later(table)
    is_data, is_fitted, notes = _rows_of_data(table, target, columns)
    if not is_fitted.any():
        raise ValueError(f"No row has a value in {listing(list(columns))}")
    X = encoder.encode(columns, is_fitted)
    if len(moved := encoder.get_feature_names_out()[abs(np.median(X, axis=0)) > FAR_OFF]):
        notes.append(
            f"The values of {listing(moved)} are far from the earlier table's. If the unit has "
            "changed, the predictions cannot be trusted."
        )
    X = _with_zero_rows(X, is_fitted)
    queue = _queue([columns[name].values for name in sorted(columns)], is_fitted)
    return Features(X, account(columns, is_fitted), notes, is_data, is_fitted, encoder, queue)


def _rows_of_data(table: Table, target: Target, columns: Columns) -> tuple[Array, Array, list[str]]:
    """`is_data` and `is_fitted` of `Features`, and the notes on the rows and the columns."""
    index, used = table.cells.index, list(in_use(columns).values())
    is_suspect, is_labelled = seems_not_data(table, used), pd.notna(target.y)
    is_data = is_labelled | ~is_suspect
    # In a total, a label that no other row has is a count or a dash.
    is_class = pd.Series(target.y).duplicated(keep=False).to_numpy() & is_labelled
    is_fitted = (is_class | ~is_suspect) & np.any([column.has_value() for column in used], axis=0)

    odd_rows = {
        "Not predicted, as they seem to be totals, units, remarks or the header": index[~is_data],
        "Like a total or a remark, but kept with its label": index[is_data & is_suspect],
        "No feature has a value, so only the class shares count": index[~is_suspect & ~is_fitted],
    }
    notes = [f"{what}: {rows_listing(rows)}." for what, rows in odd_rows.items() if len(rows)]
    notes += [note for column in columns.values() for note in column.notes]
    return is_data, is_fitted, notes


def _queue(values: list[Any], is_fitted: Array) -> Array:
    """By a hash of each row's values, so that sorting or saving the table changes nothing."""
    hashes = hash_pandas_object(pd.concat(values, axis=1, ignore_index=True), index=False)
    copy_number = hashes.groupby(hashes).cumcount()  # or all copies would stand together
    keys = hash_pandas_object(pd.concat([hashes, copy_number], axis=1), index=False).to_numpy()
    order = np.argsort(keys, kind="stable")
    return order[is_fitted[order]]


def _with_zero_rows(fitted: Array, is_fitted: Array) -> Array:
    if is_fitted.all():
        return fitted
    check_size(numbers=len(is_fitted) * fitted.shape[1])
    X = np.zeros((len(is_fitted), fitted.shape[1]))
    X[is_fitted] = fitted
    return X


def _matrix_scaler(X: Any) -> tuple[Any, str]:
    """Treat a well-filled svmlight file like any table, and keep a sparse one sparse."""
    if X.nnz > X.shape[0] * X.shape[1] / 3:
        dense = FunctionTransformer(type(X).toarray)
        return make_pipeline(dense, standardiser()), f"{X.shape[1]:,} features, scaled"
    if abs(X).max() > 1:
        return MaxAbsScaler(), f"{X.shape[1]:,} sparse features, scaled to at most 1"
    return FunctionTransformer(), f"{X.shape[1]:,} sparse features, already within -1 and 1"


def _matrix_features(table: Table, X: Any, action: str, scaler: Any) -> Features:
    columns = pd.DataFrame([{"column": "features", "role": "numeric", "action": action}])
    every_row = np.ones(X.shape[0], bool)
    queue = _queue([table.cells["features"]], every_row)
    return Features(X, columns, [], every_row, every_row, scaler, queue)
