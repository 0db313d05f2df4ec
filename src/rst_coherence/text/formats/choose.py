"""Which reader a file needs, and what to do with one that has none."""

import re
import warnings
from collections.abc import Callable
from pathlib import Path

from rst_coherence.errors import InputError
from rst_coherence.storage.files import MAX_TEXT_FILE_BYTES, decode, require_file

DOCUMENT_SUFFIXES = (".html", ".htm", ".xhtml", ".docx", ".pdf")
TEXT_SUFFIXES = (".txt", ".md", ".markdown", *DOCUMENT_SUFFIXES)
_MAX_DOCUMENT_BYTES = 256 * 2**20
_CHARSET = re.compile(rb"<meta[^<>]{0,200}charset\s*=", re.I)
_SAVE_AS = "Save it as .docx, .pdf or plain text."
_UNREAD_SUFFIXES = {
    ".rtf": f"it is in Rich Text Format (.rtf), which is not read. {_SAVE_AS}",
    ".doc": f"it is in Word's old format (.doc), which is not read. {_SAVE_AS}",
    ".odt": f"it is an OpenDocument file (.odt), which is not read. {_SAVE_AS}",
    ".pages": f"it is a Pages file, which is not read. {_SAVE_AS}",
    ".epub": f"it is an EPUB book, which is not read. {_SAVE_AS}",
    **dict.fromkeys((".ppt", ".pptx", ".odp"), f"it holds slides, which are not read. {_SAVE_AS}"),
    **dict.fromkeys(
        (".xls", ".ods", ".numbers"),
        "this kind of spreadsheet is not read. Save it as .xlsx or .csv.",
    ),
}
# For a file with the wrong name, and for standard input.
_UNREAD_OPENINGS = {
    b"{\\rtf": _UNREAD_SUFFIXES[".rtf"],
    b"\xd0\xcf\x11\xe0": f"it is an old Office file (.doc), or has a password. {_SAVE_AS}",
    b"%PDF-": "it is a PDF. Name it as a file that ends in .pdf.",
    b"PK\x03\x04": "it is a Word file or a zip archive. Give it its own ending, or unpack it.",
    b"\x1f\x8b": "it is compressed with gzip. Unpack it first.",
    **dict.fromkeys((b"\x89PNG", b"\xff\xd8\xff"), "it is an image. Run OCR on it first."),
}


def is_document(path: Path) -> bool:
    """Whether its text is other than what an editor shows of the file."""
    return path.suffix.lower() in DOCUMENT_SUFFIXES


def read_text_file(path: Path, encoding: str, warn: Callable[[str], None] = warnings.warn) -> str:
    """`warn` is told of any part that was not read and may be prose."""
    suffix = path.suffix.lower()
    require_file(path, _MAX_DOCUMENT_BYTES if suffix in (".docx", ".pdf") else MAX_TEXT_FILE_BYTES)
    data = path.read_bytes()
    try:
        if suffix == ".docx":
            from rst_coherence.text.formats.word import word_text

            return word_text(data)
        if suffix == ".pdf":
            from rst_coherence.text.formats.pdf import pdf_text

            return pdf_text(data, warn)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    require_text(path, data)
    if not is_document(path):
        return decode(data, path, encoding, "--encoding")
    from rst_coherence.text.formats.web import web_text

    if encoding == "utf-8" and _CHARSET.search(data, 0, 4096):
        return web_text(data, None)
    return web_text(decode(data, path, encoding, "--encoding").encode(), "utf-8")


def require_text(path: Path, opening: bytes) -> None:
    reasons = [reason for start, reason in _UNREAD_OPENINGS.items() if opening.startswith(start)]
    if reason := _UNREAD_SUFFIXES.get(path.suffix.lower()) or next(iter(reasons), None):
        raise InputError(f"{path}: {reason}")
