"""The user's own modules and data that a run reads, and whether they have changed since."""

import json
import os
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tsvm_lib
from tsvm_lib import resources
from tsvm_lib.cli import kernel
from tsvm_lib.cli.files import json_bytes

LIBRARY = Path(tsvm_lib.__file__).parent
SETTINGS, LOG = "watch.json", "read.log"


def python_path() -> list[str]:
    """PYTHONPATH in full, so that it means the same to a kernel in another working folder."""
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return [os.path.abspath(entry) for entry in entries if entry]


def watch(scratch: Path, folder: Path, values: Iterable[Any], ignored: Iterable[Path]) -> list[str]:
    """Python's arguments for a kernel that imports from `folder`, and logs in `scratch`.

    `values` are the parameters' values, of which some may name files. Nothing in the folders
    `ignored` is logged.
    """
    items = [item for v in values for item in (v if isinstance(v, list | tuple) else [v])]
    texts = [os.path.expanduser(item) for item in items if isinstance(item, str)]
    standard_library = [sysconfig.get_path("stdlib"), Path(sys.base_prefix, "DLLs")]
    settings = {
        "folder": folder,
        "log": scratch / LOG,
        "named": [text for text in texts if os.path.isabs(text)],
        "ignored": [*standard_library, LIBRARY, resources.DATA, *ignored],
    }
    (scratch / SETTINGS).write_bytes(json_bytes(settings))
    (scratch / LOG).touch()
    return [kernel.__file__, str(scratch / SETTINGS)]


class OwnFiles:
    """Finds files as a notebook in `folder` would.

    A file is named by its path from the folder that it is imported from, where there is one. So
    the name holds on another machine, and follows a project that is copied or a new PYTHONPATH.
    """

    def __init__(self, folder: Path) -> None:
        self._roots = [*map(Path, python_path()), folder, *map(Path, sys.path[1:])]
        self._digests: dict[str, str | None] = {}

    def read_by_kernel(self, scratch: Path) -> dict[str, str]:
        """The digest of each file that the kernel read and did not write, by its name."""
        digests = dict(map(json.loads, (scratch / LOG).read_bytes().splitlines()))
        return {
            self._name(Path(path)): digest
            for path, digest in sorted(digests.items())
            if digest and os.path.isfile(path)
        }

    def digest(self, name: str) -> str | None:
        """As it was when first asked for, so that all runs of a sweep meet the same version."""
        if name not in self._digests:
            self._digests[name] = None
            with suppress(OSError):
                self._digests[name] = kernel.file_digest(self._find(name))
        return self._digests[name]

    def unchanged(self, digests: Mapping[str, str]) -> bool:
        return all(self.digest(name) == digest for name, digest in digests.items())

    def other_versions(self, digests: Mapping[str, str]) -> list[str]:
        """The modules among these of which we have a different version."""
        modules = [name for name in digests if name.endswith(".py")]
        return [name for name in modules if self.digest(name) not in (digests[name], None)]

    def _name(self, path: Path) -> str:
        names = [path.relative_to(root) for root in self._roots if path.is_relative_to(root)]
        valid = [name.as_posix() for name in names if self._find(str(name)) == path]
        return min(valid, key=len, default=str(path))

    def _find(self, name: str) -> Path:
        places = [root / name for root in self._roots]
        return next((place for place in places if os.path.isfile(place)), places[0])
