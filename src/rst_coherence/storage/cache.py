"""Finished units of work, kept under a key made of everything that determines them."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rst_coherence.errors import UnavailableError
from rst_coherence.storage.files import replacing

Unit = TypeVar("Unit")
CACHE_FOLDER = ".rst-coherence/cache"  # in a workspace
_HEADER = b"rst-coherence cache 1\n"
_CHECKSUM_BYTES = 32


def fingerprint(*parts: object) -> str:
    """A stable hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Cache:
    """A folder of checksummed entries. A damaged entry reads as absent, so its work is redone."""

    folder: Path

    def get(self, key: str) -> bytes | None:
        path = self._path(key)
        try:
            content = path.read_bytes().removeprefix(_HEADER)
        except FileNotFoundError:
            return None
        checksum, value = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum != hashlib.sha256(value).digest():
            return None
        with suppress(OSError):
            os.utime(path)  # pruning goes by last use
        return value

    def require(self, key: str) -> bytes:
        if (value := self.get(key)) is None:
            raise UnavailableError("The cache was emptied during the stage; run it again.")
        return value

    def put(self, key: str, value: bytes) -> None:
        with replacing(self._path(key)) as temporary:
            temporary.write_bytes(_HEADER + hashlib.sha256(value).digest() + value)

    def restore(self, key: str, value: bytes) -> None:
        """Puts it there unless it is there already."""
        if self.get(key) is None:
            self.put(key, value)

    def missing(self, units: Iterable[Unit], key: Callable[[Unit], str]) -> tuple[list[Unit], int]:
        """The distinct units that have no entry, and how many have one."""
        distinct = dict.fromkeys(units)
        todo = [unit for unit in distinct if self.get(key(unit)) is None]
        return todo, len(distinct) - len(todo)

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / key
