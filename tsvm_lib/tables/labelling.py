"""From a partly labelled table to a label, a confidence and a mark for review for every row."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from tsvm_lib import TSVM
from tsvm_lib._support import Array
from tsvm_lib.review.reweighting import labels_follow_marks, labels_seem_chosen, refit_with_weights
from tsvm_lib.tables.encoder import TableEncoder
from tsvm_lib.tables.features import Features, encode_features, encode_like
from tsvm_lib.tables.outcome import MIN_CHECKS, Labelling
from tsvm_lib.tables.table import Table
from tsvm_lib.tables.target import Target, read_groups, read_later_target, read_target


def label_table(
    table: Table,
    target: str | None = None,
    *,
    roles: Mapping[str, str] | None = None,
    unlabelled: str | None = None,
    n_next: int = 10,
    n_check: int | None = None,
    learn_from: Table | None = None,
    class_weight: str | Mapping[str, float] | None = None,
    groups: str | None = None,
    text_model: str = "auto",
    verbose: bool = False,
) -> Labelling:
    """Fit `TSVM()` to all rows, or to those of `learn_from`. Given labels are kept.

    roles : maps column names to numeric, categorical, text or ignore.
    unlabelled : one more marker for rows without a label.
    n_next, n_check : how many rows to mark `label next`, and `check` (by default half as many).
    groups : the column that says which labelled rows to hold out together.
    """
    source = learn_from or table
    labels = read_target(source, target, unlabelled, roles)
    if learn_from or pd.notna(labels.y).all():
        labels.require_two_classes()
    group_column, group_names = read_groups(source, groups, labels)
    is_feature = group_column is None or group_column in source.resolve(roles)
    encoder = TableEncoder(roles, text_model, verbose=verbose)
    features = encode_features(source, labels, encoder, [] if is_feature else [str(group_column)])

    model = probabilities = None
    if learn_from or pd.Series(labels.y[features.is_fitted]).nunique() >= 2:
        model = TSVM(unlabeled=None, class_weight=class_weight, verbose=verbose)
        # The zeros that stand for a row without values are no evidence, so it has no weight.
        model.fit(features.X, labels.y, features.is_fitted, group_names)
        if _needs_weights(model, labels, features):
            model = refit_with_weights(model, features.X, labels.y, group_names)
        probabilities = model.label_distributions_
    result = Labelling(
        source, labels, features, model, _rows(source, labels, features, model, probabilities)
    )

    if learn_from and model:
        labels = read_later_target(table, labels, unlabelled)
        features = encode_like(table, labels, features)
        rows = _rows(table, labels, features, model, model.predict_proba(features.X))
        result = replace(
            result, table=table, target=labels, features=features, rows=rows, earlier=result
        )
    result.mark(n_next, max(MIN_CHECKS, n_next // 2) if n_check is None else max(n_check, 0))
    return result


def _needs_weights(model: TSVM, labels: Target, features: Features) -> bool:
    """Whether the labels are hard ones, or the model has taken our own choice for label shift."""
    if labels_seem_chosen(model):
        return True
    is_shifted = bool(np.any(model.label_shift_ != 1))
    return is_shifted and labels_follow_marks(features.X, pd.notna(labels.y), features.queue)


def _rows(
    table: Table, labels: Target, features: Features, model: TSVM | None, probability: Array | None
) -> pd.DataFrame:
    labelled = pd.notna(labels.y)
    rows = pd.DataFrame({"labelled": labelled}, table.cells.index.rename("row"))
    first = second = np.full(len(rows), None)
    best = next_best = np.full(len(rows), np.nan)
    if model is not None and probability is not None:
        shares = probability[features.is_fitted].mean(axis=0)
        probability = np.where(features.is_fitted[:, None], probability, shares)
        order = np.argsort(-probability, axis=1, kind="stable")[:, :2]
        first, second = model.classes_[order].T
        best, next_best = np.take_along_axis(probability, order, axis=1).T
    rows["predicted"] = pd.Series(np.where(labelled, labels.y, first), rows.index, "str")
    rows["confidence"] = np.where(labelled, 1, best.round(4))
    rows["runner_up"] = pd.Series(second, rows.index, "str").mask(labelled)
    rows["margin"] = np.where(labelled, 1, best - next_best)
    rows.loc[~features.is_data, "predicted":] = np.nan
    return rows
