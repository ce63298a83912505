"""Samples of rows that depend on what the rows hold, and not on the order that they came in."""

from typing import Any

import numpy as np
from scipy import sparse

from tsvm_lib._support import Array


def projection(X: Any) -> Array:
    """One number a row, the same for equal rows. Objects have only their position to go by."""
    rng = np.random.default_rng(0)
    if X.ndim == 1:
        return rng.random(len(X))
    direction = rng.normal(size=X.shape[1])
    # Unlike BLAS, einsum rounds a row the same way wherever it stands.
    return X @ direction if sparse.issparse(X) else np.einsum("ij,j->i", X, direction)


def evenly(rows: Array, most: int) -> Array:
    """At most `most` of `rows`, at even steps."""
    if len(rows) <= most:
        return rows
    return rows[((np.arange(most) + 0.5) * len(rows) / most).astype(int)]


def sample(rows: Array, keys: Array, most: int) -> Array:
    """At most `most` of `rows`, spread evenly over their `keys`; in ascending order."""
    if len(rows) <= most:
        return rows
    return np.sort(evenly(rows[np.argsort(keys[rows], kind="stable")], most))


def labeled_sample(codes: Array, keys: Array, most: int) -> Array:
    """About `most` labelled rows. Classes keep their shares, but each keeps two rows if it can."""
    counts = np.bincount(codes[codes >= 0])
    quotas = np.maximum(2, np.ceil(counts * most / counts.sum())).astype(int)
    parts = [sample(np.flatnonzero(codes == c), keys, quota) for c, quota in enumerate(quotas)]
    return np.sort(np.concatenate(parts))
