"""Paragraphs and sentences. Spans are (start, end) character offsets."""

import re

from rst_coherence.text import sentences
from rst_coherence.text.lines import Span, without_reply_marks
from rst_coherence.text.settings import Splitter

_LINE = re.compile(r"\S.*")
_PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")


def paragraph_spans(text: str, by_line: bool = False) -> list[Span]:
    """Blocks separated by blank lines, without the white space around them."""
    blocks = (_LINE if by_line else _PARAGRAPH).finditer(text)
    return [(block.start(), block.start() + len(block[0].rstrip())) for block in blocks]


def as_read(text: str, splitter: Splitter) -> str:
    """The text with spaces in place of whatever models are not shown. Offsets stay."""
    return text if splitter == "punkt" else without_reply_marks(text)


def sentence_spans(
    text: str, splitter: Splitter = "learned", by_line: bool = False
) -> list[list[Span]]:
    """The sentences of each paragraph. With `by_line`, each line is a paragraph."""
    visible, paragraphs = as_read(text, splitter), []
    for start, end in paragraph_spans(visible, by_line):
        if splitter == "punkt":
            from rst_coherence.text import punkt  # NLTK takes a second to import

            spans = punkt.split_paragraph(text[start:end])
        else:
            start = visible.rfind("\n", 0, start) + 1  # the first line's reply marks count too
            spans = sentences.split_paragraph(visible[start:end], text[start:end])
        paragraphs.append([(start + first, start + last) for first, last in spans])
    return paragraphs
