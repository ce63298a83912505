"""Figures of a labelled table: a map of its rows, and the confidence of its predictions."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import sparse
from sklearn.decomposition import PCA

from tsvm_lib._support import Array
from tsvm_lib._support.sampling import evenly
from tsvm_lib.plots.names import short_names
from tsvm_lib.plots.style import GREY, INK, class_style, plain
from tsvm_lib.tables.outcome import Labelling
from tsvm_lib.tables.results import LABEL_NEXT

MAX_CLASSES = 6  # with colours of their own
MAX_LABELLED, MAX_UNLABELLED, MAX_SUGGESTED = 300, 2000, 100  # more would only hide one another


def class_names(result: Labelling) -> pd.Series:
    """The largest classes, and what the figures call them."""
    sizes = result.class_counts().sum(axis=1)
    largest = sizes.sort_values(ascending=False, kind="stable").index[:MAX_CLASSES].sort_values()
    return pd.Series(short_names(list(largest)), largest, "str")


def row_map(ax: Axes, result: Labelling) -> Axes:
    """The rows on their first two principal components, by given or predicted class."""
    rows, is_fitted = result.rows, result.features.is_fitted
    kinds = [
        (rows["labelled"], MAX_LABELLED),
        (~rows["labelled"], MAX_UNLABELLED),
        (rows["review"] == LABEL_NEXT, MAX_SUGGESTED),
    ]
    samples = [evenly(np.flatnonzero(is_kind & is_fitted), most) for is_kind, most in kinds]
    shown = np.unique(np.concatenate(samples))
    plane, rows = _plane(result.features.X[shown]), rows.iloc[shown]
    is_given, dot = rows["labelled"].to_numpy(), np.clip(6000 / len(rows), 5, 20)

    for name, is_member, style in _classes(result, rows):
        x, y = plane[is_member & ~is_given].T
        ax.scatter(x, y, s=dot, alpha=0.5, linewidth=0, **style)
        x, y = plane[is_member & is_given].T
        ax.scatter(x, y, s=35, edgecolor=INK, linewidth=0.7, label=name, **style)
    x, y = plane[rows["review"] == LABEL_NEXT].T
    if len(x):
        ax.scatter(x, y, s=110, facecolor="none", edgecolor=INK, label=LABEL_NEXT)
    ax.set(xlabel="first direction", ylabel="second direction", xticks=[], yticks=[])
    return ax


def confidence_histogram(ax: Axes, result: Labelling) -> Axes:
    """How many predictions have each confidence, stacked by class."""
    pool = result.rows.iloc[result.pool]
    names, members, styles = zip(*_classes(result, pool), strict=True)
    confidences = [pool["confidence"][is_member] for is_member in members]
    bins = np.linspace(np.floor(10 * pool["confidence"].min()) / 10 - 1e-9, 1, 21).tolist()
    colours = [style["color"] for style in styles]
    ax.hist(confidences, bins, stacked=True, color=colours, label=list(names))
    ax.set(xlabel="confidence", ylabel="rows")
    return ax


def _classes(result: Labelling, rows: pd.DataFrame) -> list[tuple[str, Array, dict[str, Any]]]:
    """The name, members and style of each class. The small ones come first, together."""
    names, predicted = class_names(result), rows["predicted"]
    classes = [
        (plain(shown), (predicted == name).to_numpy(), class_style(position))
        for position, (name, shown) in enumerate(names.items())
    ]
    is_other = ~predicted.isin(names.index).to_numpy()
    others = "no label yet" if result.model is None else "other classes"
    return [(others, is_other, {"color": GREY})] * bool(is_other.any()) + classes


def _plane(X: Any) -> Array:
    if sparse.issparse(X):
        X = X[:, np.unique(X.indices)]
    if min(X.shape) > 2:
        with np.errstate(invalid="ignore"):  # the rows may all be the same
            return PCA(2, random_state=0).fit_transform(X)
    spread = np.random.default_rng(0).uniform(size=(X.shape[0], 2))  # for a single feature
    return np.hstack([X.toarray() if sparse.issparse(X) else X, spread])[:, :2]
