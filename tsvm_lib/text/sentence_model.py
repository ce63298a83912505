"""A pretrained sentence model, run on this machine by ONNX Runtime. It needs the extra `text`."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from tsvm_lib._support import Array
from tsvm_lib._support.linalg import unit_rows

# Reimers and Gurevych's all-MiniLM-L6-v2 (Apache 2.0), in the ONNX format: 90 MB, for English.
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
INSTALL = 'pip install "tsvm_lib[text]"'
MAX_TOKENS = 256  # about 200 words, beyond which that model was not meant to read
MAX_CHARACTERS = 20 * MAX_TOKENS  # so that a book in a cell is not split into tokens to its end
BATCH_TOKENS = 1024  # larger batches fall out of the CPU's cache
CHUNK_TEXTS = 2000  # the cache is written so often, so that an interrupted run loses little
MAX_MONOLINGUAL_VOCABULARY = 60_000  # models of one language have 30 to 50 thousand tokens


def is_installed() -> bool:
    return all(map(find_spec, ["huggingface_hub", "onnxruntime", "platformdirs", "tokenizers"]))


class SentenceModel:
    """Turns a text into a vector of length 1: the mean of its tokens' vectors in a transformer.

    name : a model on the Hugging Face hub, which is downloaded once, or a folder. Either holds
        tokenizer.json, and model.onnx or onnx/model.onnx.
    """

    def __init__(self, name: str = DEFAULT_MODEL) -> None:
        if not is_installed():
            raise ValueError(f"A pretrained text model needs the extra `text`: {INSTALL}")
        import onnxruntime
        from tokenizers import Tokenizer

        self.name = name
        network, vocabulary = _files(name)
        onnxruntime.disable_telemetry_events()
        try:
            self._tokenizer = Tokenizer.from_file(str(vocabulary)).compile()
            self._session = onnxruntime.InferenceSession(network, None, ["CPUExecutionProvider"])
            self.width = self._run(self._tokens(["a"])).shape[1]
        except Exception as error:  # neither library has a base class for its errors
            reason = " ".join(str(error).split())
            raise ValueError(f"{name} is not a usable sentence model: {reason}") from None
        self.key = hashlib.sha256(network.read_bytes() + vocabulary.read_bytes()).hexdigest()

    def embed(self, texts: Sequence[str], verbose: bool = False) -> Array:
        """(n, width). With `verbose`, a bar counts the texts that were not in the cache."""
        from tsvm_lib.text import cache

        texts = [text[:MAX_CHARACTERS] for text in texts]
        distinct = list(dict.fromkeys(texts))
        found = cache.load(self.key, distinct)
        missing = sorted((text for text in distinct if text not in found), key=len)
        with tqdm(desc="Reading texts", total=len(missing), disable=not verbose, delay=1) as bar:
            for start in range(0, len(missing), CHUNK_TEXTS):
                new: dict[str, Array] = {}
                for batch, tokens in self._batches(missing[start : start + CHUNK_TEXTS]):
                    new.update(zip(batch, self._run(tokens), strict=True))
                    bar.update(len(batch))
                cache.store(self.key, new)
                found |= new
        return np.array([found[text] for text in texts], float).reshape(-1, self.width)

    def known_share(self, texts: Sequence[str]) -> float:
        """The share of the words that the model knows, which is low in a foreign language.

        A model of one language has a token for each common word, and spells other words out.
        A model of many languages spells out most words, and fails only on an unknown script.
        """
        words = re.findall(r"[^\W\d_]{3,}", " ".join(text[:MAX_CHARACTERS] for text in texts))
        if not words:
            return 0.0
        encoded = self._tokenizer.encode_batch(words, add_special_tokens=False, padding=None)
        vocabulary = self._tokenizer.get_vocab()
        unknown = {vocabulary.get("[UNK]"), vocabulary.get("<unk>")}
        is_known = np.array([unknown.isdisjoint(word.ids) for word in encoded])
        if len(vocabulary) <= MAX_MONOLINGUAL_VOCABULARY:
            is_known &= [len(word.ids) == 1 for word in encoded]
        return float(is_known.mean())

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        from tokenizers import Truncation

        truncation = Truncation(MAX_TOKENS)
        encoded = self._tokenizer.encode_batch(texts, padding=None, truncation=truncation)
        return [list(text.ids) for text in encoded]

    def _batches(self, texts: list[str]) -> Iterator[tuple[list[str], list[list[int]]]]:
        """Texts of equally many tokens go together, so that none needs padding."""
        by_length = defaultdict(list)
        for text, tokens in zip(texts, self._tokens(texts), strict=True):
            by_length[len(tokens)].append((text, tokens))
        for length, pairs in by_length.items():
            size = BATCH_TOKENS // max(length, 1)
            for start in range(0, len(pairs), size):
                batch = pairs[start : start + size]
                yield [text for text, _ in batch], [tokens for _, tokens in batch]

    def _run(self, tokens: list[list[int]]) -> Array:
        """Rounded as the cache stores them, so that the cache changes no result."""
        ids = np.array(tokens, np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        inputs = {entry.name: given[entry.name] for entry in self._session.get_inputs()}
        vectors = self._session.run(None, inputs)[0].astype(float)
        return unit_rows(vectors.mean(axis=1) if vectors.ndim == 3 else vectors).astype(np.float16)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the name, and not the 90 MB."""
        return _reopen, (self.name, self.key)


def _reopen(name: str, key: str) -> SentenceModel:
    model = SentenceModel(name)
    if model.key != key:
        raise ValueError(f"The text model {name} has changed since the fit. Fit again.")
    return model


def _files(name: str) -> tuple[Path, Path]:
    """The paths of the network and of the tokenizer."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
            raise ValueError(f"The text model {name!r} is no folder, nor a name like owner/model")
        return _from_hub(name, "onnx/model.onnx"), _from_hub(name, "tokenizer.json")
    networks = [
        path for path in (folder / "model.onnx", folder / "onnx/model.onnx") if path.exists()
    ]
    if not networks or not (folder / "tokenizer.json").exists():
        raise ValueError(
            f"The folder {name} needs tokenizer.json, and model.onnx or onnx/model.onnx"
        )
    return networks[0], folder / "tokenizer.json"


def _from_hub(name: str, file: str) -> Path:
    """Once the file is here, the hub is not asked again."""
    from huggingface_hub import (
        get_hf_file_metadata,
        hf_hub_download,
        hf_hub_url,
        try_to_load_from_cache,
    )

    if isinstance(path := try_to_load_from_cache(name, file), str):
        return Path(path)
    try:
        get_hf_file_metadata(hf_hub_url(name, file))  # fails at once, where a download would retry
        return Path(hf_hub_download(name, file))
    except Exception as error:  # of the hub, of its HTTP client, or of the disk
        raise ValueError(
            f"Cannot download {file} of the text model {name} ({type(error).__name__}), and there "
            "is no copy here. Go online once, or pass --text-model FOLDER with that file and "
            "tokenizer.json, or pass --text-model tfidf to do without a pretrained model"
        ) from None
