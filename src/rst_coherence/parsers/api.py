"""The built-in parser as one call."""

from collections.abc import Sequence

from rst_coherence.parsers.builtin.backend import BuiltinParser
from rst_coherence.trees.tree import Tree

_PARSER = BuiltinParser()


def parse(text: str | Sequence[str]) -> Tree:
    """The RST tree of an English text, in which blank lines separate paragraphs.

    To choose the EDUs yourself, pass a list of them, with "" for a paragraph break.
    """
    if isinstance(text, str):
        return _PARSER.parse_text(text)
    joined, offsets, gap = "", [], ""
    for edu in map(str.strip, text):
        if edu:
            offsets.append(len(joined + gap))
            joined, gap = joined + gap + edu, " "
        elif joined:
            gap = "\n\n"
    return _PARSER.parse_text(joined, offsets)
