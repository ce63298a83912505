"""Encode a table's columns as one matrix, in which each column weighs about the same.

Every step uses labelled and unlabelled rows alike, and none sees a row's class.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import maxabs_scale, normalize

from tsvm_lib.tables.non_data import seems_not_data
from tsvm_lib.tables.roles import UNSPACED, Column, read_column
from tsvm_lib.tables.table import Table, check_size, rows_listing
from tsvm_lib.tables.target import Target

TEXT_DIMENSIONS = 100  # the usual number in latent semantic analysis
TEXT_SAMPLE = 30_000  # rows that are enough to find those directions


@dataclass
class Features:
    """The matrix for a model, with a row for each of the table's, and how it was made."""

    X: Any
    columns: pd.DataFrame  # one row a column: its name, its role, and what was done
    notes: list[str]
    is_data: np.ndarray  # false for totals, units and remarks
    is_fitted: np.ndarray  # the rows of data in which some feature has a value; others are zero


def encode_features(table: Table, target: Target, roles: Mapping[str, str] | None) -> Features:
    """Encode every column but the target. `roles` gives some columns their roles, by name."""
    if table.matrix is not None:
        X, action = _scale_matrix(table.matrix)
        account = pd.DataFrame([{"column": "features", "role": "numeric", "action": action}])
        return Features(X, account, [], np.ones(X.shape[0], bool), np.ones(X.shape[0], bool))

    asked, names = table.resolve(roles), table.cells.columns.drop(target.column)
    columns = {name: read_column(table, name, asked.get(name)) for name in names}
    used = [column for column in columns.values() if column.role != "ignore"]
    if not used:
        reasons = "; ".join(f"{name!r} is {columns[name].action}" for name in names[:5])
        raise ValueError(f"No column is left to learn from: {reasons or 'there is only one'}")
    index = table.cells.index
    is_suspect, is_labelled = seems_not_data(table, used), pd.notna(target.y)
    is_data = is_labelled | ~is_suspect
    # In a total, a label that no other row has is a count or a dash.
    is_class = pd.Series(target.y).duplicated(keep=False).to_numpy() & is_labelled
    is_fitted = (is_class | ~is_suspect) & np.any([column.has_value() for column in used], axis=0)
    blocks, width = [], 0
    for column in used:
        blocks.append(_encode(column, is_fitted))
        width += blocks[-1].shape[1]
        check_size(numbers=len(index) * width)
    X = np.zeros((len(index), width))
    X[is_fitted] = np.hstack(blocks)

    odd_rows = {
        "Not predicted, as they seem to be totals, units, remarks or the header": index[~is_data],
        "Like a total or a remark, but kept with its label": index[is_data & is_suspect],
        "No feature has a value, so only the class shares count": index[~is_suspect & ~is_fitted],
    }
    notes = [f"{what}: {rows_listing(rows)}." for what, rows in odd_rows.items() if len(rows)]
    notes += [note for column in columns.values() for note in column.notes]
    actions = [(name, column.role, column.action) for name, column in columns.items()]
    account = pd.DataFrame(actions, columns=["column", "role", "action"])
    return Features(X, account, notes, is_data, is_fitted)


def _encode(column: Column, rows: np.ndarray) -> np.ndarray:
    """The features of some rows. What it takes to get them is added to the column's `action`."""
    values = column.values[rows]
    if column.role == "categorical":
        return pd.get_dummies(values).to_numpy()
    if column.role == "text":
        return _encode_text(values.fillna(""))
    X = values.to_numpy().reshape(len(values), -1)
    if (is_missing := np.isnan(X)).any():
        column.action += f"; {is_missing.sum():,} missing, filled with the median"
        X = np.where(is_missing, np.nan_to_num(values.median()), X)
    return _standardise(X)


def _standardise(X: np.ndarray) -> np.ndarray:
    X = X / np.abs(X).max(axis=0).clip(min=np.finfo(float).tiny)  # or huge values' squares overflow
    spread = X.std(axis=0)  # StandardScaler takes a narrow range of huge values for a constant
    return (X - X.mean(axis=0)) / np.where(spread > 0, spread, 1)


def _encode_text(texts: pd.Series) -> np.ndarray:
    """TF-IDF, then its main directions: a few labels say little about thousands of words."""
    plain = pc.utf8_lower(pc.utf8_normalize(pa.array(texts), "NFKC"))
    # A word is made of letters, their vowel signs and digits. An emoji is a word by itself.
    plain = pc.replace_substring_regex(plain, r"(\p{So})|[^\pL\pM\pN ]", r" \1 ")
    words = pd.Series(plain, dtype="str").str.replace(f"[{UNSPACED}]+", _n_grams, regex=True)
    if not words.str.strip().any():
        return np.zeros((len(texts), 1))
    vectoriser = TfidfVectorizer(analyzer=str.split, sublinear_tf=True, max_features=50_000)
    weights = vectoriser.fit_transform(words.tolist())
    if weights.shape[1] <= TEXT_DIMENSIONS:
        return weights.toarray()
    sample = np.sort(np.random.default_rng(0).permutation(len(texts))[:TEXT_SAMPLE])
    svd = TruncatedSVD(TEXT_DIMENSIONS, n_iter=2, random_state=0).fit(weights[sample])
    return normalize(svd.transform(weights))


def _n_grams(run: Any) -> str:
    """Where no spaces mark the words, every sequence of up to three characters stands for one."""
    grams = (run[0][i : i + n] for n in (1, 2, 3) for i in range(len(run[0]) - n + 1))
    return f" {' '.join(grams)} "


def _scale_matrix(X: Any) -> tuple[Any, str]:
    """Treat a well-filled svmlight file like any table, and keep a sparse one sparse."""
    if X.nnz > X.shape[0] * X.shape[1] / 3:
        return _standardise(X.toarray()), f"{X.shape[1]:,} features, scaled"
    if abs(X).max() > 1:
        return maxabs_scale(X), f"{X.shape[1]:,} sparse features, scaled to at most 1"
    return X, f"{X.shape[1]:,} sparse features, already within -1 and 1"
