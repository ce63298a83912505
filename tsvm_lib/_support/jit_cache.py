"""Keep compiled code on disk, in such a way that the worst outcome is to compile it again.

numba's `cache=True` raises on a full disk or a damaged file, and its index can point at the wrong
code after two processes save at once. Here there is no index: each signature has its own file,
with a checksum. This needs numba's internals, so any exception only means "not cached".
"""

import inspect
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba

CHECKSUM_BYTES = sha256().digest_size


def cached(dispatcher: Any) -> Any:
    """Give a function that `njit` returned a cache, if it can have one."""
    with suppress(Exception):  # as in a read-only install, with no folder to write in
        dispatcher._cache = CheckedCache(dispatcher.py_func)
    return dispatcher


class CheckedCache:
    """Loads and saves one function's code. numba still chooses the folder and packs the code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        from numba.core.caching import FunctionCache

        self._numba_cache: Any = FunctionCache(function)
        self._name = function.__name__
        self._source = Path(inspect.getfile(function)).read_bytes()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._numba_cache, name)

    def load_overload(self, *arguments: Any, **_: Any) -> Any:
        """The compiled code for a signature, or None to have it compiled."""
        with suppress(Exception):
            signature, context = arguments
            context.refresh()
            path = self._path(signature, context.codegen())
            content = path.read_bytes()
            checksum, code = content[:CHECKSUM_BYTES], content[CHECKSUM_BYTES:]
            if checksum == self._checksum(path, code):
                return self._numba_cache._impl.rebuild(context, pickle.loads(code))
        return None

    def save_overload(self, *arguments: Any, **_: Any) -> None:
        with suppress(Exception):
            from numba.core.serialize import dumps

            signature, result = arguments
            if not self._numba_cache._impl.check_cachable(result):
                return
            code = dumps(self._numba_cache._impl.reduce(result))
            path = self._path(signature, result.codegen)
            partial = path.with_name(f"{uuid4().hex}.partial")
            try:
                partial.write_bytes(self._checksum(path, code) + code)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def _path(self, signature: Any, codegen: Any) -> Path:
        processor = codegen.magic_tuple()
        key = repr((signature, processor, numba.__version__, sys.version))
        name = f"{self._name}.{sha256(key.encode()).hexdigest()[:24]}.nbc"
        return Path(self._numba_cache.cache_path, name)

    def _checksum(self, path: Path, code: bytes) -> bytes:
        """Fails for damaged code, for another signature's, and after an edit of the source."""
        return sha256(self._source + path.name.encode() + code).digest()
