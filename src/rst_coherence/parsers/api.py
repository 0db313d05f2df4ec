"""The built-in parser as one call."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal

from rst_coherence.compute.devices import Device, resolve_device
from rst_coherence.compute.threads import limit_threads
from rst_coherence.corpus.settings import Paragraphs
from rst_coherence.errors import InputError
from rst_coherence.parsers.builtin.backend import SIZES, BuiltinParser
from rst_coherence.parsers.settings import Size
from rst_coherence.trees.tree import Tree


@cache
def _parser(size: Size, device: str) -> BuiltinParser:
    return BuiltinParser(SIZES[size], device=device)


def parse(
    text: str | Sequence[str],
    units: Literal["edus", "sentences"] = "edus",
    paragraphs: Paragraphs = "blank_lines",
    size: Size = "fast",
    device: Device = "cpu",
) -> Tree:
    """The RST tree of an English text. `paragraphs` says what separates them.

    To choose the leaves yourself, pass a list of them, with "" for a paragraph break.
    """
    if units not in ("edus", "sentences") or paragraphs not in ("blank_lines", "lines"):
        raise InputError('units is "edus" or "sentences", and paragraphs "blank_lines" or "lines".')
    if size not in SIZES:
        raise InputError('size is "fast" or "accurate".')
    with limit_threads():
        return _parse(_parser(size, resolve_device(device)), text, units, paragraphs)


def _parse(parser: BuiltinParser, text: str | Sequence[str], units: str, paragraphs: str) -> Tree:
    if isinstance(text, str):
        return parser.parse_text(
            text, by_sentence=units == "sentences", by_line=paragraphs == "lines"
        )
    edus = list(text) if isinstance(text, Iterable) else [text]
    if not all(isinstance(edu, str) for edu in edus):
        raise InputError("parse takes a string, or a list of strings.")
    pieces: list[str] = []
    offsets, length, gap = [], 0, ""
    for edu in map(str.strip, edus):
        if edu:
            pieces.append(gap + edu)
            offsets.append(length + len(gap))
            length, gap = length + len(pieces[-1]), " "
        elif pieces:
            gap = "\n\n"
    return parser.parse_text("".join(pieces), offsets)
