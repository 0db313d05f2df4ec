"""Streaming GloVe's text format (and word2vec's, which adds a header), plain or zipped."""

import io
import math
import zipfile
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rst_coherence.errors import InputError
from rst_coherence.features.vectors.table import WordVectors

_MAX_LINE_BYTES = 2**20
_AGAIN = "The file is cut short or damaged; download it again."


def read_glove(path: Path, words: Iterable[str]) -> WordVectors:
    """The vectors of those `words` that the file has. Every line's length is checked."""
    wanted = {word.encode(): word for word in words}
    found: dict[str, NDArray[np.float32]] = {}
    size = 0
    for number, line, size in _entries(path):
        if line[: line.find(b" ")] in wanted:
            word, *values = line.rsplit(b" ", size)  # some words hold spaces
            if word in wanted:
                found.setdefault(wanted[word], _vector(values, f"{path}, line {number}"))
    known = sorted(found)
    return WordVectors(known, np.array([found[w] for w in known], np.float32).reshape(-1, size))


def check_glove(path: Path) -> None:
    """Refuse at once what shows without reading it all: the wrong format, or a cut-off end."""
    with closing(_entries(path)) as entries:
        next(entries)
    if path.suffix.lower() != ".zip":
        with path.open("rb") as stream:
            stream.seek(-1, io.SEEK_END)
            _require_line_end(stream.read(), path)


def _entries(path: Path) -> Generator[tuple[int, bytes, int], None, None]:
    """Each entry's line number, its line, and the file's vector size."""
    lines = ((number, line) for number, line in enumerate(_lines(path), 1) if line.strip())
    number, first = next(lines, (1, b""))
    first = first.removeprefix(b"\xef\xbb\xbf")
    fields = first.split()
    promised = None
    if len(fields) == 2 and all(field.isdigit() for field in fields):
        promised, size = map(int, fields)
    else:
        size = next((i for i, f in enumerate(fields[:0:-1]) if not _is_number(f)), len(fields) - 1)
        lines = (pair for pair in chain([(number, first)], lines))
    if size < 2 or b"\t" in first:
        raise InputError(
            f"{path} is not a GloVe text file: a line is a word and numbers, with spaces between."
        )
    count = 0
    for number, line in lines:
        entry = line.rstrip()
        if entry.count(b" ") < size:
            raise InputError(f"{path}, line {number}: fewer than {size} numbers. {_AGAIN}")
        _require_line_end(line, path)
        count += 1
        yield number, entry, size
    if not count or promised not in (None, count):
        raise InputError(f"{path}: its header promises {promised} words, not {count}. {_AGAIN}")


def _lines(path: Path) -> Iterator[bytes]:
    if path.suffix.lower() != ".zip":
        with path.open("rb") as stream:
            yield from iter(lambda: stream.readline(_MAX_LINE_BYTES), b"")
        return
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_member(archive, path)) as member:
            buffered = io.BufferedReader(member, _MAX_LINE_BYTES)  # type: ignore[type-var]
            yield from iter(lambda: buffered.readline(_MAX_LINE_BYTES), b"")
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError(f"{path} is not a whole zip archive. {_AGAIN}") from None


def _member(archive: zipfile.ZipFile, path: Path) -> str:
    names = [n for n in archive.namelist() if n.endswith((".txt", ".vec")) and "__MACOSX" not in n]
    names = [name for name in names if "300d" in name] or names
    if len(names) != 1:
        raise InputError(f"{path} holds {len(names)} vector files; unzip it and name the one.")
    return names[0]


def _require_line_end(line: bytes, path: Path) -> None:
    if not line.endswith(b"\n"):
        raise InputError(f"{path} ends mid-line. {_AGAIN} If it is whole, add a final line break.")


def _is_number(field: bytes) -> bool:
    try:
        return math.isfinite(float(field))
    except ValueError:
        return False


def _vector(values: list[bytes], place: str) -> NDArray[np.float32]:
    if not all(map(_is_number, values)):
        raise InputError(f"{place}: a value is not a number. {_AGAIN}")
    return np.array([float(value) for value in values], np.float32)
