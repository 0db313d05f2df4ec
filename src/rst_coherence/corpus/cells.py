"""A table's cell as text, or the reason that it is none."""

import re
from typing import Any

from rst_coherence.corpus.json_rows import Number, flatten
from rst_coherence.errors import InputError

HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_ENDS_SENTENCE = re.compile(r"[.!?][\"')\u2019\u201d]*\Z")
_FIELDS_SHOWN = 4


def as_string(value: Any) -> str:
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    return "" if value is None else str(value)


def cell_text(value: Any, title: str, place: str) -> str | InputError:
    text = _joined(value)
    if text is None:
        return InputError(
            f"{place}: the cell under {title!r} is not plain text.{_advice(title, value)}"
        )
    if half := HALF_CHARACTER.search(text):
        return InputError(
            f"{place}: the cell under {title!r} has half a character ({half[0]!a}), as when an "
            "emoji is cut in two. Delete it."
        )
    return text


def _joined(value: Any) -> str | None:
    """A list of sentences, or of lists of them, is one text. A list of words or numbers is not."""
    if isinstance(value, dict | bytes):
        return None
    if not isinstance(value, list):
        return as_string(value)
    if len(value) == 1:
        return _joined(value[0])
    parts = [_joined(item) for item in value]
    if any(isinstance(item, Number | int | float) for item in value) or None in parts:
        return None
    sentences = [part.strip() for part in parts if part and part.strip()]
    have_stops = all(map(_ENDS_SENTENCE.search, sentences))
    if not have_stops and not any(" " in sentence for sentence in sentences):
        return None
    is_paragraph = have_stops and not isinstance(next(iter(value), ""), list)
    return (" " if is_paragraph else "\n\n").join(sentences)


def _advice(title: str, value: Any) -> str:
    fields = flatten({title: value}).items()
    inner = [name for name, item in fields if not isinstance(item, list | dict | bytes)]
    more = ", ..." if len(inner) > _FIELDS_SHOWN else "."
    return f" Name a field inside it: {', '.join(inner[:_FIELDS_SHOWN])}{more}" if inner else ""
