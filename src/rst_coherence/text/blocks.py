"""The one way from a text to its blocks and sentences.

Each step takes out one kind of thing that is not prose. Offsets are always into the text as typed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from rst_coherence.text import markdown
from rst_coherence.text.characters import with_plain_characters
from rst_coherence.text.hyphens import WordMender
from rst_coherence.text.layout import Run, ends_in_stop, find_runs, has_stops, with_bullets_on_lines
from rst_coherence.text.lines import without_reply_marks
from rst_coherence.text.notes import without_notes
from rst_coherence.text.pages import without_page_furniture, without_stray_blank_lines
from rst_coherence.text.reading import USUAL_READING, Reading
from rst_coherence.text.sentences import split_paragraph
from rst_coherence.text.structure import paragraph_spans
from rst_coherence.text.tags import unknown_tag, without_tags
from rst_coherence.text.traced import Kind, Traced

_STEPS = (
    with_plain_characters,
    markdown.without_quote_marks,
    markdown.without_markdown_blocks,
    without_tags,
    without_page_furniture,
    markdown.without_unmarked_blocks,
    without_notes,
    markdown.without_inline_marks,
    without_stray_blank_lines,
    with_bullets_on_lines,
)
_MAX_TITLE_WORDS = 7  # of those in lower case
_LATEX = re.compile(r"\\(?:documentclass|begin|section|textbf|emph|cite|rtf1)\b")


@dataclass(frozen=True)
class Sentence:
    """`words` is `text[start:end]` without its marks, note numbers and line breaks.

    Where layout alone ended the sentence, as in a list, `words` has a full stop added.
    """

    start: int
    end: int
    words: str
    opens_paragraph: bool
    traced: Traced = field(repr=False, compare=False)


@dataclass(frozen=True)
class Block:
    """Only a paragraph, a list's item and a speaker's turn have sentences."""

    kind: Kind
    start: int
    end: int
    sentences: tuple[Sentence, ...] = ()


@dataclass(frozen=True)
class Prose:
    """`warnings` say where the text's form could be read in another way."""

    blocks: tuple[Block, ...]
    warnings: tuple[str, ...] = ()

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for block in self.blocks for sentence in block.sentences]

    @property
    def why_empty(self) -> str:
        """For a text without sentences."""
        if not self.blocks:
            return "empty text"
        return (
            "no prose, only headings, code or tables. To read those as prose, pass --markup none."
        )


def read_prose(text: str, reading: Reading = USUAL_READING) -> Prose:
    by_line = reading.paragraphs == "lines"
    if reading.markup == "none":
        return Prose(tuple(_blocks_as_typed(text, by_line)))
    traced = Traced.of(text)
    for step in _STEPS:
        traced = step(traced)
    runs, mend = list(find_runs(traced.text, by_line)), WordMender(traced.text)
    blocks = [Block(*aside) for aside in traced.asides]
    opens_paragraph = True
    for run, lacks_stop in zip(runs, _lack_stops(traced.text, runs), strict=True):
        opens_paragraph |= run.opens_paragraph
        part = mend(traced.part(run.start, run.end))
        part = part.followed_by(".") if lacks_stop else part
        if sentences := tuple(_sentences(part, opens_paragraph)):
            blocks.append(Block(run.kind, *traced.typed_span(run.start, run.end), sentences))
            opens_paragraph = False
    blocks.sort(key=lambda block: block.start)
    return Prose(tuple(blocks), tuple(_doubts(traced.text, runs)))


def _lack_stops(text: str, runs: list[Run]) -> Iterator[bool]:
    """Where layout does the work of a full stop. A paragraph that just breaks off gets none."""
    lines = [text[run.start : run.end] for run in runs]
    is_the_custom = sum(not has_stops(line) for line in lines) > max(1, 0.7 * len(lines))
    for at, (run, line) in enumerate(zip(runs, lines, strict=True)):
        is_cut = at + 1 < len(runs) and not runs[at + 1].opens_paragraph
        is_open = not (ends_in_stop(line) or line.endswith((",", ";", ":")))
        yield is_open and (is_the_custom or is_cut or run.kind != "paragraph")


def _sentences(run: Traced, opens_paragraph: bool) -> Iterator[Sentence]:
    line = run.text.replace("\n", " ")
    for start, end in split_paragraph(line, line):
        if any(map(str.isalnum, line[start:end])):  # a line of dashes is layout
            words = " ".join(line[start:end].split())
            yield Sentence(
                *run.typed_span(start, end), words, opens_paragraph, run.part(start, end)
            )
            opens_paragraph = False


def _blocks_as_typed(text: str, by_line: bool) -> Iterator[Block]:
    """Everything is prose, and a line break is a space. The words are left exactly as typed."""
    visible = Traced.of(without_reply_marks(text))
    for start, end in paragraph_spans(visible.text, by_line):
        sentences = tuple(
            Sentence(s.start, s.end, text[s.start : s.end], s.opens_paragraph, s.traced)
            for s in _sentences(visible.part(start, end), True)
        )
        if sentences:
            yield Block("paragraph", start, end, sentences)


def _doubts(text: str, runs: list[Run]) -> Iterator[str]:
    line_breaks = (text.count("\n", run.start, run.end) for run in runs if run.kind == "paragraph")
    if max(line_breaks, default=0) > 1 and not has_stops(text):
        yield (
            "Lines without stops were joined, as if wrapped. If each is a sentence, pass "
            "--paragraphs lines."
        )
    if title := _possible_heading(text, runs):
        yield (
            f"{title!r} may be a heading, but is read as a sentence. To leave it out, begin its "
            "line with # and a space."
        )
    if mark := unknown_tag(text) or next(iter(_LATEX.findall(text)), None):
        yield f"{mark[:40]!r} looks like markup, but is read as words. If it is markup, remove it."


def _possible_heading(text: str, runs: list[Run]) -> str | None:
    """A short line with no punctuation at its end, between full sentences."""
    before = "."
    for run, following in pairwise(runs):
        *earlier, line = text[run.start : run.end].split("\n")
        words = line.split()
        is_short = sum(word.islower() for word in words) < _MAX_TITLE_WORDS and len(line) < 120
        stands_alone = ends_in_stop(earlier[-1] if earlier else before)
        is_before_prose = following.kind == "paragraph" and has_stops(
            text[following.start : following.end]
        )
        is_numbered = any(map(str.isdigit, text[max(0, run.start - 4) : run.start]))
        is_title = is_short and line[-1].isalnum()
        is_title &= run.kind == "paragraph" or (run.kind == "item" and is_numbered)
        if is_title and stands_alone and is_before_prose:
            return " ".join(words)[:80]
        before = line
    return None
