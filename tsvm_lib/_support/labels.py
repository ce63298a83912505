"""From the labels that users give to class codes, with -1 for an unlabelled row."""

import warnings
from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from tsvm_lib._support import Array, validation


def as_labels(y: Any) -> Array:
    """y as a 1-D array, without letting NumPy turn None, NaN or -1 among strings into text."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    labels = np.asarray(y)
    if labels.dtype.kind in "US" and not isinstance(y, np.ndarray):
        labels = np.asarray(y, dtype=object)
    return labels if labels.ndim == 1 else column_or_1d(labels, warn=True)


def is_missing(y: Array) -> Array:
    if y.dtype.kind != "O":
        return y != y
    from pandas import isna  # slow to import, and only object arrays need it

    return isna(y)


def is_unlabeled(y: Array, marker: Any) -> Array:
    """Missing values, and rows that hold `marker` (or its text, among strings)."""
    found = is_missing(y)
    if marker is not None:
        present = y[~found]
        found[~found] = present == (str(marker) if y.dtype.kind == "U" else marker)
        if y.dtype.kind == "O":
            found[~found] = y[~found] == str(marker)
    return found


def settle_marker(y: Array, unlabeled: Any = "auto") -> Any:
    """The value that marks unlabelled rows besides missing values; None if there is none."""
    if not (isinstance(unlabeled, str) and unlabeled == "auto"):
        return unlabeled
    if is_missing(y).any():
        return None
    if y.dtype.kind == "u" and (y == np.iinfo(y.dtype).max).any():
        top = np.iinfo(y.dtype).max
        raise ValueError(
            f"y is unsigned and holds {top}, which is what -1 becomes there. Pass "
            f"unlabeled={top} if it marks unlabelled rows, or unlabeled=None if it is a class."
        )
    marked = is_unlabeled(y, -1)
    others = set(y[~marked].tolist()) if marked.any() else set()
    if len(others) == 1:
        raise ValueError(
            f"y holds only -1 and {others.pop()!r}, which is ambiguous. If -1 is a class, mark "
            "unlabelled rows with NaN, or pass unlabeled=None if there are none. If -1 marks "
            "unlabelled rows, only one class is labelled: label some rows of another."
        )
    if others in ({0, 1}, {"0", "1"}) and marked.mean() < 1 / 2:  # a pool is mostly the larger part
        ways_out = (
            "Pass unlabeled=0 if 0 marks unlabelled rows, as in SVMlight, unlabeled=-1 if -1 does, "
            "as in scikit-learn, or unlabeled=None for three classes; "
            "PartlyLabeledKFold needs it too. Or mark those rows with NaN."
        )
        if is_unlabeled(y, 0).mean() >= 1 / 2:
            raise ValueError(f"y holds -1, 0 and 1, and is mostly 0. {ways_out}")
        warnings.warn(
            f"y holds -1, 0 and 1, and -1 is taken to mark unlabelled rows. {ways_out}",
            stacklevel=3,
        )
    return -1


def native(labels: Array) -> Array:
    """Numbers held as objects, as they are beside None, go back to a numeric array."""
    if labels.dtype.kind != "O":
        return labels
    is_text = {isinstance(label, str) for label in labels}
    if len(is_text) > 1:
        raise ValueError("The labels mix text and numbers. Give all classes the same type.")
    return labels if True in is_text else np.array(labels.tolist())


def encode(y: Array, usable: Array) -> tuple[Array, Array]:
    """The sorted classes among the `usable` rows, and each row's position among them, or -1."""
    labels = native(y[usable])
    if not len(labels):
        raise ValueError("No row is labelled. Label at least one row of each class.")
    classes = np.unique(labels)
    if labels.dtype.kind not in "iubUO":
        # scikit-learn suspects a regression where few labels repeat, but here that is usual.
        check_classification_targets(classes.repeat(2))
    if len(classes) < 2:
        raise ValueError(
            f"Only one class is labelled ({classes.tolist()[0]!r}), not counting rows of zero "
            "weight. A classifier needs labelled rows of at least two classes."
        )
    codes = np.full(len(y), -1)
    codes[usable] = np.searchsorted(classes, labels)
    return classes, codes


def class_shares(prior: Any, classes: Array, codes: Array, weights: Array) -> Array:
    """The given prior, by class or in the order of `classes`; else the labels' shares."""
    if prior is None:
        totals = np.bincount(codes[codes >= 0], weights[codes >= 0])
        return totals / totals.sum()
    names = classes.tolist()
    if validation.MAPPING.holds(prior):
        # The counts of a categorical column also list its unused categories.
        named = {c: share for c, share in validation.as_dict(prior, "class_prior").items() if share}
        if set(named) != set(names):
            raise ValueError(
                f"class_prior needs one positive share for each of the classes {names}, "
                f"but has them for {list(named)}."
            )
        prior = [named[name] for name in names]
    shares = np.asarray([] if isinstance(prior, str) else prior, dtype=float)
    if shares.shape != classes.shape or not (shares.min() > 0 and abs(shares.sum() - 1) < 0.011):
        raise ValueError(
            f"class_prior needs one positive share for each of the classes {names}, "
            "and the shares must sum to 1."
        )
    return shares / shares.sum()
