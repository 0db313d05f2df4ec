"""Bringing a text to the one convention used downstream: blank lines separate paragraphs."""

import re

from rst_coherence.text.reading import Paragraphs

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_ZERO_WIDTH = dict.fromkeys([0x200B, 0x200C, 0x200D, 0x2060, 0xFEFF])


def is_blank(text: str) -> bool:
    """Whether it looks empty to whoever saved it."""
    return not text.translate(_ZERO_WIDTH).strip()


def has_line_paragraphs(text: str) -> bool:
    """Whether it has no blank line, and most line breaks follow the end of a sentence."""
    lines = text.strip().split("\n")[:-1]
    ended = sum(line.rstrip(" \t\r\"')\u201d\u2019").endswith((".", "!", "?")) for line in lines)
    return ended > 0 and ended >= len(lines) / 2 and not _BLANK_LINE.search(text.strip())


def normalise(text: str, paragraphs: Paragraphs) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    if is_blank(text):
        return ""
    if paragraphs == "lines":
        return "\n\n".join(line for line in text.split("\n") if line.strip())
    return text
