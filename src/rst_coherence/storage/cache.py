"""Finished units of work, kept under a key made of everything that determines them."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rst_coherence.errors import UnavailableError
from rst_coherence.storage.files import replacing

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

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / key
