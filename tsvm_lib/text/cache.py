"""Embeddings on disk, so that a later round of labelling need not compute them again."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

import numpy as np
from platformdirs import user_cache_path

from tsvm_lib._support import Array

MAX_EMBEDDINGS = 1_000_000  # about 900 MB. The oldest go first


def load(model_key: str, texts: Sequence[str]) -> dict[str, Array]:
    """The embeddings of those texts that are in the cache."""
    found = {}
    with suppress(OSError, sqlite3.Error), _database() as database:  # a cache is only a help
        for text in texts:
            query = "SELECT vector FROM embeddings WHERE key = ?"
            if row := database.execute(query, [_key(model_key, text)]).fetchone():
                found[text] = np.frombuffer(row[0], np.float16)
    return found


def store(model_key: str, embeddings: dict[str, Array]) -> None:
    """Keep these float16 vectors. The texts themselves are not written, only their hashes."""
    rows = [(_key(model_key, text), vector.tobytes()) for text, vector in embeddings.items()]
    with suppress(OSError, sqlite3.Error), _database() as database:
        database.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?)", rows)
        newest = "(SELECT max(rowid) FROM embeddings)"
        database.execute(f"DELETE FROM embeddings WHERE rowid <= {newest} - {MAX_EMBEDDINGS}")


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    folder = user_cache_path("tsvm_lib") / "text"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # an embedding reveals much of its text
    with closing(sqlite3.connect(folder / "embeddings.sqlite")) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS embeddings (key BLOB UNIQUE, vector BLOB)")
        yield database


def _key(model_key: str, text: str) -> bytes:
    return hashlib.sha256(f"{model_key} {text}".encode()).digest()
