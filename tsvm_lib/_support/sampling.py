"""Samples of rows that depend on what the rows hold, and not on the order that they came in."""

from typing import Any

import numpy as np
from scipy import sparse

from tsvm_lib._support import Array

MIN_CLASS_ROWS = 2  # so that a class is still there when one of its rows is held out


def projection(X: Any) -> Array:
    """A key for each row (n,), the same for equal rows. Objects go by their position."""
    rng = np.random.default_rng(0)
    if X.ndim == 1:
        return rng.random(len(X))
    direction = rng.normal(size=X.shape[1])
    # Unlike BLAS, einsum rounds a row the same way wherever it stands.
    return X @ direction if sparse.issparse(X) else np.einsum("ij,j->i", X, direction)


def evenly(rows: Array, max_rows: int) -> Array:
    """At most `max_rows` of `rows`, at even steps."""
    if len(rows) <= max_rows:
        return rows
    midpoints = (np.arange(max_rows) + 0.5) * len(rows) / max_rows
    return rows[midpoints.astype(int)]


def sample(rows: Array, keys: Array, max_rows: int) -> Array:
    """At most `max_rows` of `rows`, spread evenly over their `keys`; in ascending order."""
    if len(rows) <= max_rows:
        return rows
    by_key = rows[np.argsort(keys[rows], kind="stable")]
    return np.sort(evenly(by_key, max_rows))


def labeled_sample(codes: Array, keys: Array, max_rows: int) -> Array:
    """About `max_rows` labelled rows. Classes keep their shares, and two rows if they can."""
    counts = np.bincount(codes[codes >= 0])
    quotas = np.maximum(MIN_CLASS_ROWS, np.ceil(counts * max_rows / counts.sum())).astype(int)
    parts = [sample(np.flatnonzero(codes == c), keys, quota) for c, quota in enumerate(quotas)]
    return np.sort(np.concatenate(parts))
