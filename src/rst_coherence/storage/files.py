"""Reading users' text, and writing files that are either whole or absent."""

import codecs
import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rst_coherence.errors import InputError

MAX_TEXT_FILE_BYTES = 16 * 2**20


def require_file(path: Path, max_bytes: int) -> None:
    """Refuse a missing or oversized file before anything is read."""
    if not path.exists():
        raise InputError(f"{path}: no such file.")
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file.")
    if path.stat().st_size > max_bytes:
        raise InputError(f"{path} is over the limit of {max_bytes // 2**20:,} MB; split it.")


def decode(data: bytes, source: object, encoding: str = "utf-8", setting: str | None = None) -> str:
    """Bytes to text with no BOM and LF line ends. `setting` is how the user names an encoding."""
    try:
        text = codecs.decode(data, encoding)
    except LookupError:
        raise unknown_encoding(encoding) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise not_decodable(source, line, encoding, setting) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def unknown_encoding(encoding: str) -> InputError:
    return InputError(f"{encoding!r} is not an encoding; try utf-8 or cp1252.")


def not_decodable(source: object, line: int, encoding: str, setting: str | None) -> InputError:
    remedy = f", or name its encoding with {setting} (cp1252, utf-16, ...)" if setting else ""
    return InputError(
        f"{source}, line {line}: not valid {encoding}. Save the file as UTF-8{remedy}."
    )


def read_text(
    path: Path,
    encoding: str = "utf-8",
    setting: str | None = None,
    max_bytes: int = MAX_TEXT_FILE_BYTES,
) -> str:
    require_file(path, max_bytes)
    return decode(path.read_bytes(), path, encoding, setting)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that takes `path`'s place if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield temporary
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode())


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
