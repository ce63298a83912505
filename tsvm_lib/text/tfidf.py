"""Latent semantic analysis: TF-IDF weights, cut down to their main directions. See chapter 17.

A few labels say little about thousands of terms, but the unlabelled texts show which terms go
together. The terms are pieces of words, so that "refund", "refunds" and "refnud" are related.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from tsvm_lib._support import Array
from tsvm_lib._support.sampling import evenly
from tsvm_lib._support.threads import threads

# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no spaces between words.
UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff\uff66-\uff9f"
PIECE_LENGTHS = (3, 5)  # in characters, counting a space at each end of the word
MAX_PIECES = 50_000
MAX_TEXTS = 10_000  # distinct ones, which are enough to find the directions
MAX_WORD_LENGTH = 40  # a longer one is a code, whose pieces mean nothing


class LatentSemantics:
    """Turns a text into at most `n_dimensions` numbers, of length 1 or 0."""

    def __init__(self, n_dimensions: int) -> None:
        self.n_dimensions = n_dimensions

    def fit(self, texts: Sequence[str]) -> Self:
        distinct = np.unique(np.array(texts, object))  # sorted, so the rows' order cannot matter
        counts, words = count_words(evenly(distinct, MAX_TEXTS))
        self.pieces = CountVectorizer(
            analyzer="char_wb", ngram_range=PIECE_LENGTHS, max_features=MAX_PIECES, dtype=np.float32
        )
        # Words are far fewer than their occurrences, so each is cut into pieces only once.
        terms = counts @ self.pieces.fit_transform(words or ["none"])[: len(words)]
        weighting = TfidfTransformer().fit(terms)
        n_dimensions = min(self.n_dimensions, *terms.shape)
        with threads(1):  # or rounding, and with it some labels, would depend on the cores
            _, _, directions = randomized_svd(
                weighting.transform(terms), n_dimensions, n_iter=2, random_state=0
            )
        self.piece_vectors = np.ascontiguousarray((directions * weighting.idf_).T, np.float32)
        return self

    def transform(self, texts: Sequence[str]) -> Array:
        counts, words = count_words(texts)
        word_vectors = self.pieces.transform(words or ["none"])[: len(words)] @ self.piece_vectors
        return normalize((counts @ word_vectors).astype(float))


def count_words(texts: Any) -> tuple[sparse.csr_array, list[str]]:
    """1 + log(count) for each text and word (n, n_words), and the words in alphabetical order."""
    plain = pc.utf8_lower(pc.utf8_normalize(pa.array(texts, pa.large_string()), "NFKC"))
    # A word is made of letters, their vowel signs and digits. An emoji is a word by itself.
    plain = pc.replace_substring_regex(plain, r"(\p{So})|[^\pL\pM\pN ]", r" \1 ")
    spaced = pd.Series(plain, dtype="str")
    if spaced.str.contains(f"[{UNSPACED}]").any():
        spaced = spaced.str.replace(f"[{UNSPACED}]+", _n_grams, regex=True)
    split = pc.ascii_split_whitespace(pa.array(spaced))
    occurrences = pd.Series(pc.list_flatten(split), dtype="str").str[:MAX_WORD_LENGTH]
    is_word = (occurrences != "").to_numpy()
    columns, words = pd.factorize(occurrences[is_word], sort=True)
    rows = pc.list_parent_indices(split).to_numpy()[is_word]
    ones = np.ones(len(rows), np.float32)
    counts = sparse.csr_array((ones, (rows, columns)), (len(texts), len(words)))
    counts.data = 1 + np.log(counts.data)
    return counts, words.tolist()


def _n_grams(run: Any) -> str:
    """Where no spaces mark the words, every sequence of up to three characters stands for one."""
    grams = (run[0][i : i + n] for n in (1, 2, 3) for i in range(len(run[0]) - n + 1))
    return f" {' '.join(grams)} "
