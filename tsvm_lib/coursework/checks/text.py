"""Checks for sheet 17."""

import numpy as np
from numpy.random import Generator
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from tsvm_lib._support import Array
from tsvm_lib.coursework.checks.common import BY_HAND, signs
from tsvm_lib.coursework.exercise import Answer, Numbers, Sheet, close, numbers, parts, require
from tsvm_lib.estimators.svm import SVM

sheet = Sheet("17_text")


def _three_words(rng: Generator) -> Numbers:
    containing = [int(rng.integers(*limits)) for limits in [(40, 90), (10, 30), (1, 8)]]
    return {"n": 99, "containing": np.array(containing), "counts": rng.permutation([1, 2, 3])}


@sheet.exercise("vector", given=_three_words)
def _vector(answer: Answer, rng: Generator) -> None:
    n, containing, counts = _three_words(rng).values()
    vector = numbers(answer(), "vector", 3)
    require(close(np.linalg.norm(vector), 1, BY_HAND), "The vector should have length 1.")
    weighting = TfidfTransformer().fit(np.arange(n)[:, None] < containing)
    require(
        close(vector, weighting.transform([counts]).toarray()[0], BY_HAND),
        "The proportions are off. Use the natural logarithm, and all three ones of the formula.",
    )


@sheet.exercise("later_vectors")
def _later_vectors(answer: Answer, rng: Generator) -> None:
    earlier, later = rng.poisson(np.linspace(0.3, 2, 6), (12, 6)), 1 + rng.poisson(1, (4, 6))
    earlier[0] += 1

    def agrees() -> bool:
        is_known = earlier.any(axis=0)
        expected = TfidfTransformer().fit(earlier).transform(later * is_known).toarray()
        return close(numbers(answer(earlier, later), "The matrix", *later.shape), expected)

    require(agrees(), "The weights are off. Count the earlier texts that contain each word.")
    earlier[:, 0] = 0
    require(agrees(), "It fails on a new word, which must be dropped before the scaling.")
    later[1, 1:] = 0
    require(agrees(), "A text with no known word should be the zero vector.")


@sheet.exercise("latent_kernel")
def _latent_kernel(answer: Answer, rng: Generator) -> None:
    X, new = normalize(rng.exponential(size=(9, 14)) ** 2), normalize(rng.random((4, 14)))
    r = int(rng.integers(2, 6))
    directions = np.linalg.svd(X).Vh[:r].T

    def agrees(texts: Array) -> bool:
        found = numbers(answer(X @ X.T, texts @ X.T, r), "The kernel", len(texts), len(texts))
        return close(found, texts @ directions @ directions.T @ texts.T)

    require(
        agrees(X),
        "It fails on the corpus itself. Keep the largest eigenvalues, and remember that they are "
        "the squares of the singular values.",
    )
    require(agrees(new), "It is right on the corpus, but not on new texts.")


@sheet.exercise("break_even")
def _break_even(answer: Answer, rng: Generator) -> None:
    y = rng.permutation(np.where(np.arange(60) < rng.integers(8, 16), 1.0, -1.0))
    scores = rng.normal(0.6 * y)
    found = numbers(answer(scores, y), "The break-even point")
    require(
        close(numbers(answer(scores - 5, y), "The break-even point"), found),
        "It should depend only on the order of the scores, and not on the threshold 0.",
    )
    called = scores >= scores[:, None]  # at each possible threshold
    hits = np.sum(called & (y > 0), axis=1)
    precision, recall = hits / called.sum(axis=1), hits / np.sum(y > 0)
    require(
        close(found, precision[precision == recall].max()),
        "Precision and recall do not meet there. When are their denominators equal?",
    )


@sheet.exercise("misleading_corpus", trials=1, explain=True)
def _misleading_corpus(answer: Answer, rng: Generator) -> None:
    counts, y = parts(answer(), "counts", "y")
    counts, y = numbers(counts, "counts", 40, None), signs(y, 40)
    require(3 <= counts.shape[1] <= 50, "Use from 3 to 50 words.")
    require((counts >= 0) & (counts == counts.round()), "A count is a whole number, 0 or more.")
    require(counts.any(axis=1), "Every text needs a word.")
    require(y[:20].sum() == y[20:].sum() == 0, "Each half needs ten texts of each class.")

    X = TfidfTransformer().fit_transform(counts).toarray()
    latent = normalize((X @ np.linalg.svd(X).Vh[:2].T).round(9))
    on_words, on_latent = (
        np.mean(SVM(C=100, kernel="linear").fit(Z[:20], y[:20]).predict(Z[20:]) != y[20:])
        for Z in (X, latent)
    )
    errors = f"The SVM gets {on_words:.0%} wrong on the words, and {on_latent:.0%} after LSA."
    require(on_words == 0, f"{errors} Some word must give the class away.")
    require(on_latent >= 0.4, f"{errors} What else could the leading directions describe?")


sheet.on_paper()  # topic words give a wide margin
sheet.on_paper()  # transduction needs a chain of shared words
