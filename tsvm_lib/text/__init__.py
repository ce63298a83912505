"""From texts to vectors: by their own words (`tfidf`), and by a pretrained `sentence_model`."""

from tsvm_lib.text.encoder import TextEncoder

__all__ = ["TextEncoder"]
