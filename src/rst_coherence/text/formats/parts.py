"""A document's parts as one text, in which Markdown marks what is not a paragraph."""

from collections.abc import Iterable

from rst_coherence.text.layout import ends_in_stop
from rst_coherence.text.traced import Kind

Part = tuple[Kind, str]
_RAISED = str.maketrans("0123456789-\u2013", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻", " ")
_MAX_HEADING = 150


def as_text(parts: Iterable[Part]) -> str:
    return "\n\n".join(_marked(kind, text.strip()) for kind, text in parts if text.strip())


def raised(text: str) -> str:
    """Small raised digits, which point to a note or are a power. Others, as in 4th, stay."""
    return "" if text.strip() in ("*", "**") else text.translate(_RAISED) + " " * text.endswith(" ")


def could_be_heading(text: str) -> bool:
    return len(text) <= _MAX_HEADING and (text.rstrip().endswith("?") or not ends_in_stop(text))


def _marked(kind: Kind, text: str) -> str:
    if kind == "heading" and len(text) <= _MAX_HEADING:
        return f"# {' '.join(text.split())}"
    if kind == "table":
        first, *others = (f"| {row} |" for row in text.split("\n"))
        return "\n".join([first, "| --- |", *others])
    if kind == "code":
        return f"````\n{text}\n````"
    return f"\u2022 {text}" if kind == "item" else text
