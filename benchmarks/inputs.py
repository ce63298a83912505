"""Inputs for the benchmarks: small and large, narrow and wide, dense and sparse."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.datasets import make_circles, make_classification, make_friedman1, make_moons
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import scale

from tsvm_lib import datasets
from tsvm_lib.experiments import shuffled_table

Array = np.ndarray
Data = tuple[Any, Array]


def table(name: str, n_rows: int | None = None, seed: int = 0) -> Data:
    """A shipped set, shuffled, cut and standardised; or a benchmark set as it is given."""
    if name in datasets.BENCHMARK:
        data = datasets.load_benchmark(name)[0]
    else:
        data = shuffled_table(name, n_rows, seed)
    return data.X, data.y


def two_classes(name: str, n_rows: int | None = None) -> Data:
    X, y = table(name, n_rows)
    return X, y % 2


def generated(n_rows: int, n_features: int) -> Data:
    return make_classification(
        n_rows, n_features, n_informative=min(10, n_features // 2), flip_y=0.02, random_state=0
    )


def curve(n_rows: int) -> Data:
    X, y = make_friedman1(n_rows, noise=1.0, random_state=0)
    return scale(X), scale(y)


def documents(n_rows: int, n_words: int = 50_000, length: int = 100) -> Data:
    """TF-IDF of documents on two subjects, with Zipf's word frequencies."""
    rng = np.random.default_rng(0)
    frequency = np.exp(0.5 * rng.normal(size=(2, n_words))) / np.arange(10, n_words + 10)
    y = rng.integers(2, size=n_rows)
    words = np.empty((n_rows, length), np.int32)
    for subject, p in enumerate(frequency):
        words[y == subject] = rng.choice(n_words, ((y == subject).sum(), length), p=p / p.sum())
    starts = np.arange(n_rows + 1, dtype=np.int32) * length
    counts = sparse.csr_array((np.ones(words.size), words.ravel(), starts), (n_rows, n_words))
    counts.sum_duplicates()
    return TfidfTransformer().fit_transform(counts), y


def far_apart(n_rows: int = 800) -> Data:
    """Two unit Gaussians in five dimensions, whose centres are 8 apart."""
    X, y = np.random.default_rng(0).normal(size=(n_rows, 5)), np.arange(n_rows) % 2
    X[:, 0] += 8 * y
    return X, y


def assumptions(n_rows: int = 800) -> dict[str, Data]:
    """Problems on which the cluster assumption is true, says nothing, or is false."""
    rng = np.random.default_rng(0)
    noise, flat = rng.normal(size=(n_rows, 50)), rng.uniform(-1, 1, (n_rows, 10))
    side, corner = rng.integers(2, size=n_rows), rng.integers(4, size=n_rows)
    rare = (rng.random(n_rows) < 0.1) * 1

    def blobs(which: Array, distance: float, n_features: int = 10) -> Array:
        """Unit Gaussians whose centres are `distance` apart, in directions that mix the columns."""
        turn = np.linalg.qr(rng.normal(size=(n_features, n_features)))[0]
        return noise[:, :n_features] + distance / np.sqrt(2) * turn[which]

    split = np.column_stack([noise[:, 0] + 6 * side, noise[:, 1:10]])
    problems = {
        "true: two Gaussians": (blobs(side, 3.3, 50), side),
        "true: moons": make_moons(n_rows, noise=0.12, random_state=0),
        "true: rings": make_circles(n_rows, noise=0.08, factor=0.5, random_state=0),
        "true: two clusters a class": (blobs(corner, 4), corner % 2),
        "true: four classes": (blobs(corner, 3.5), corner),
        "true: a rare class": (blobs(rare, 3), rare),
        "silent: a plane through a cube": (flat, flat.sum(axis=1) > 0),
        "silent: a ball in a Gaussian": (noise[:, :4], np.sum(noise[:, :4] ** 2, axis=1) > 3.36),
        "silent: a chessboard": (flat[:, :2], flat[:, 0] * flat[:, 1] > 0),
        "silent: random labels": (blobs(corner, 4), side),
        "false: the boundary crosses both clusters": (split, split[:, 1:3].sum(axis=1) > 0),
        "false: the boundary is beside the gap": (split[:, :3], split[:, 0] > 0.3),
    }
    return {name: (scale(X), y * 1) for name, (X, y) in problems.items()}
