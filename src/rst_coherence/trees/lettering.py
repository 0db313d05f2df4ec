"""A unit's text as drawings show it: as typed, on lines that never split a character."""

import re
import textwrap
import unicodedata

import regex

# Controls, and the marks that would reverse the rest of a line. Joiners are kept: emoji need them.
_UNSHOWN = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# What a reader sees as one character, such as a flag, a joined emoji or an accented letter.
_GRAPHEME = regex.compile(r"\X")


def shown(text: str) -> str:
    return " ".join(_UNSHOWN.sub(" ", text).split())


def wrap(text: str, characters_per_line: int) -> list[str]:
    graphemes = _GRAPHEME.findall(shown(text))
    # textwrap counts code points, so it is given one for each grapheme.
    stand_in = "".join(grapheme if len(grapheme) == 1 else "x" for grapheme in graphemes)
    lines, end = [], 0
    for line in textwrap.wrap(stand_in, characters_per_line):
        start = stand_in.index(line, end)
        end = start + len(line)
        lines.append("".join(graphemes[start:end]))
    return lines


def wrap_to_width(text: str, ems: float) -> list[str]:
    """Lines of at most this width, as far as that can be known without the reader's font."""
    characters_per_line = int(ems / 0.45)
    while True:
        lines = wrap(text, characters_per_line)
        if characters_per_line <= 1 or all(width_in_ems(line) <= ems for line in lines):
            return lines
        characters_per_line = int(0.95 * characters_per_line)


def width_in_ems(text: str) -> float:
    """On the wide side, since a line that is too long is cut off."""
    return sum(map(_grapheme_width, _GRAPHEME.findall(text)))


def _grapheme_width(grapheme: str) -> float:
    first = grapheme[0]
    if first in " .,:;'!|ijlI":
        return 0.32
    if first in "frt()-":
        return 0.41
    if first in "mwMW@%\u2014\u2026":
        return 1.0
    if unicodedata.category(first) in ("So", "Cn"):  # emoji, and those newer than Python
        return 1.3
    if unicodedata.east_asian_width(first) in "WF":
        return 1.05
    if first.isascii() and first.isalnum() and not first.isupper():
        return 0.62
    return 0.76


def sureness(probability: float | None) -> str:
    """What follows a relation's name, such as " 62%"."""
    return "" if probability is None else f" {probability:.0%}"
