"""The features of one column of text."""

import os
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tsvm_lib._support import Array
from tsvm_lib._support.sampling import evenly
from tsvm_lib.text.sentence_model import DEFAULT_MODEL, INSTALL, SentenceModel, is_installed
from tsvm_lib.text.tfidf import LatentSemantics

VARIABLE = "TSVM_TEXT_MODEL"  # in the environment, says what "auto" means
DIMENSIONS_ALONE = 300
# A pretrained model knows the language, but not the table's own jargon. TF-IDF adds that.
DIMENSIONS_BESIDE, WEIGHT_BESIDE = 100, 0.5
# An English model knows 80% of the words of programmers' questions, and under 50% of French.
MIN_KNOWN_SHARE = 0.65
N_TEXTS_TO_JUDGE = 500


class TextEncoder(TransformerMixin, BaseEstimator):
    """Turns each text into a vector of about length 1.

    Parameters
    ----------
    model : "tfidf", or a sentence model's folder or name on the Hugging Face hub. "auto" is
        all-MiniLM-L6-v2 if the extra `text` is installed, and "tfidf" otherwise.
    verbose : show a progress bar while the sentence model reads.

    Attributes
    ----------
    sentence_model_ : None if there is none, or if it does not know the texts' language.
    description_, notes_ : what is done with the texts, and any advice.
    """

    def __init__(self, model: Any = "auto", verbose: bool = False) -> None:
        self.model = model
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """X holds n texts, in a list or in one column. `y` is not used."""
        texts = _as_texts(X)
        self.notes_: list[str] = []
        self.sentence_model_ = self._suitable_model(sorted(set(texts)))
        self.description_ = "TF-IDF of its words' pieces, in their main directions"
        if self.sentence_model_:
            self.description_ = (
                f"read by the sentence model {self.sentence_model_.name}, and TF-IDF"
            )
        n_dimensions = DIMENSIONS_BESIDE if self.sentence_model_ else DIMENSIONS_ALONE
        self.tfidf_ = LatentSemantics(n_dimensions).fit(texts)
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self, "tfidf_")
        texts = _as_texts(X)
        if self.sentence_model_ is None:
            return self.tfidf_.transform(texts)
        embeddings = self.sentence_model_.embed(texts, self.verbose)
        return np.hstack([embeddings, WEIGHT_BESIDE * self.tfidf_.transform(texts)])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        name = "text" if input_features is None else input_features[0]
        width = self.tfidf_.piece_vectors.shape[1]
        width += self.sentence_model_.width if self.sentence_model_ else 0
        return np.array([f"{name}_{i}" for i in range(width)], object)

    def _suitable_model(self, texts: list[str]) -> SentenceModel | None:
        name = str(self.model)
        if name == "auto":
            name = os.environ.get(VARIABLE) or name
        if name == "auto" and not is_installed():
            self.notes_.append(
                f"{INSTALL} adds a pretrained sentence model, which knows what English words "
                "mean, and often makes far fewer mistakes on text."
            )
            return None
        if name == "tfidf":
            return None
        model = SentenceModel(DEFAULT_MODEL if name == "auto" else name)
        share = model.known_share(evenly(np.array(texts, object), N_TEXTS_TO_JUDGE).tolist())
        if share < MIN_KNOWN_SHARE:
            self.notes_.append(
                f"{model.name} knows only {share:.0%} of a text column's words, so it is not used "
                "there. If they are in another language, name a model for it in --text-model."
            )
            return None
        return model


def _as_texts(X: Any) -> list[str]:
    cells = np.asarray(X, object)
    if cells.ndim == 0 or cells.size != len(cells):
        raise ValueError(f"Expected a list or one column of texts, but got the shape {cells.shape}")
    return [text if isinstance(text, str) else "" for text in cells.ravel()]  # missing is empty
