"""The built-in parser as one call."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import Literal

from rst_coherence.compute.devices import Device, resolve_device
from rst_coherence.compute.threads import limit_threads
from rst_coherence.errors import InputError
from rst_coherence.parsers.builtin.backend import SIZES, BuiltinParser
from rst_coherence.parsers.builtin.tokens import require_within_limit
from rst_coherence.parsers.settings import Size
from rst_coherence.text.blocks import read_prose
from rst_coherence.text.plain import is_plain, plain_text
from rst_coherence.text.reading import USUAL_READING, Markup, Paragraphs, Reading
from rst_coherence.trees.tree import Edu, Tree

Units = Literal["edus", "sentences"]


@cache
def _parser(size: Size, device: str) -> BuiltinParser:
    return BuiltinParser(SIZES[size], device=device)


def parse(
    text: str | Sequence[str],
    units: Units = "edus",
    paragraphs: Paragraphs = "blank_lines",
    size: Size = "fast",
    device: Device = "cpu",
    markup: Markup = "auto",
) -> Tree:
    """The RST tree of an English text. `paragraphs` says what separates them.

    Joined together, the leaves are the text: what is not prose stays with the leaf before it.
    To choose the leaves yourself, pass a list of them, with "" for a paragraph break.
    """
    if units not in ("edus", "sentences") or paragraphs not in ("blank_lines", "lines"):
        raise InputError('units is "edus" or "sentences", and paragraphs "blank_lines" or "lines".')
    if size not in SIZES:
        raise InputError('size is "fast" or "accurate".')
    if not isinstance(text, str):
        with limit_threads():
            return _parse_leaves(_parser(size, resolve_device(device)), text)
    return covering(parse_prose(text, Reading(paragraphs, markup), units, size, device), text)


def covering(tree: Tree, text: str) -> Tree:
    """Each leaf runs on to the next, as typed."""
    cuts = [0, *(edu.start or 0 for edu in tree.edus[1:]), len(text)]
    return Tree(tuple(Edu(text[a:b], a, b) for a, b in pairwise(cuts)), tree.nodes)


def parse_prose(
    text: str,
    reading: Reading = USUAL_READING,
    units: Units = "edus",
    size: Size = "fast",
    device: Device = "cpu",
) -> Tree:
    """A tree whose leaves hold only prose. Their offsets are into the text as typed."""
    require_within_limit(text)
    prose, by_line = read_prose(text, reading), reading.paragraphs == "lines"
    if prose.blocks and not prose.sentences:
        raise InputError(prose.why_empty)
    if not prose.sentences:
        raise InputError("the text is empty.")
    parser, by_sentence = _parser(size, resolve_device(device)), units == "sentences"
    with limit_threads():
        if is_plain(text, prose, by_line):
            return parser.parse_text(text, by_sentence=by_sentence, by_line=by_line)
        plain = plain_text(prose)
        starts = [bisect_left(plain.starts, sentence.start) for sentence in prose.sentences]
        tree = parser.parse_text(plain.text, starts if by_sentence else None)
    parts = (plain.part(edu.start or 0, edu.end or 0) for edu in tree.edus)
    edus = (Edu(part.without_additions(), part.starts[0], part.ends[-1]) for part in parts)
    return Tree(tuple(edus), tree.nodes)


def _parse_leaves(parser: BuiltinParser, text: Sequence[str]) -> Tree:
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
