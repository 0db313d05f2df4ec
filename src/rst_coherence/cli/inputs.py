"""The texts that a command was pointed at."""

import sys
from collections.abc import Sequence
from pathlib import Path

from rst_coherence.core.errors import InputError
from rst_coherence.core.files import MAX_TEXT_FILE_BYTES, decode, read_text


def read_texts(paths: Sequence[Path] | None, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """(id, text) for each file, each .txt file in a folder, and `-` or no path for stdin."""
    if not paths and sys.stdin.isatty():
        raise InputError("Name a file or a folder, or pipe a text in.")
    texts = []
    for path in paths or [Path("-")]:
        if path == Path("-"):
            data = sys.stdin.buffer.read(MAX_TEXT_FILE_BYTES + 1)
            if len(data) > MAX_TEXT_FILE_BYTES:
                raise InputError(f"The input is over {MAX_TEXT_FILE_BYTES // 2**20} MB; split it.")
            texts.append(("stdin", decode(data, "standard input", encoding, "--encoding")))
            continue
        for file in _text_files(path) if path.is_dir() else [path]:
            texts.append((file.stem, read_text(file, encoding, "--encoding")))
    return texts


def _text_files(folder: Path) -> list[Path]:
    files = [f for f in folder.iterdir() if f.suffix.lower() == ".txt" and f.name[0] != "."]
    if not files:
        raise InputError(f"{folder} holds no .txt file.")
    return sorted(files)
