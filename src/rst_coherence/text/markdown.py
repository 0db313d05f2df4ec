"""Markdown, wherever it is written.

Any text may hold some, so what plain prose also has (an indented paragraph, a backtick for a
quotation mark, "# 1 in the charts") is not taken for it. Lists are left to layout.py.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token

from rst_coherence.text.layout import ends_in_stop, has_stops, without_item_mark
from rst_coherence.text.lines import REPLY_MARKS
from rst_coherence.text.structure import paragraph_spans
from rst_coherence.text.traced import Edit, Region, Traced

CODE_SPAN = r"(?<![\w`])`(?![\s`])[^`\n]{1,200}(?<!\s)`(?![\w`])"
_BLOCKS = MarkdownIt("zero").enable(["fence", "table", "heading", "lheading", "hr"])
_BLOCKS.disable("inline")
_INLINE = MarkdownIt("zero").disable("text_join")
_INLINE.enable(["emphasis", "strikethrough", "backticks", "link", "image", "escape", "entity"])
_MAX_HEADING = 160
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)\n[\w-]+ ?[:=].*\n(?:.*\n){0,60}?\1[ \t]*$", re.M)
_OPENING_FENCE = re.compile(r"\A\s*+```+(?P<language>markdown|md|text|txt|plaintext)?\n")
_CLOSING_FENCE = re.compile(r"^```+\s*+\Z", re.M)
_WIKI_HEADING = re.compile(r"^[ \t]*+(={1,6} ?)++[^=\n]{1,100}(?:= ?){1,6}$", re.M)
_FORMULA = re.compile(r"^[ \t]*+(?:\$\$[^$]{1,2000}\$\$|\\\[[^\]]{1,2000}\\\])[ \t]*$", re.M)
_BOLD_LINE = re.compile(
    r"^[ \t]*+(?:\d+\. )?(\*{2,3}|__)(?P<title>[^*_\n]{1,100})\1:?[ \t]*$", re.M
)
_CODE_SIGNS = re.compile(r"^\s*(?:[$#]|(?:import|pip|git|cd|npm|sudo) )|[={}_]|\w\(| --?[a-z]")
_TABLE_ROWS = re.compile(
    r"(?:^[ \t]*+[|+\u2500-\u257f].*[|+\u2500-\u257f][ \t]*+(?:\n|\Z)){2,}", re.M
)
_COLUMN_GAP = re.compile(r"(?<=[^\s.!?:])(?: *+\t| {3})\s*+\S")
_INLINE_MARK = re.compile(r"[*_`~\\&]|\]\(")
_LITERAL = re.compile(rf"(?P<code>{CODE_SPAN})|`|(?<=[^\W_])\*++(?=[^\W_])")
_DESTINATION = re.compile(r"\]\((?:[^()]|\([^()]*+\))*+\)")
_REFERENCE_LINK = re.compile(r"(?<![\w\]])\[[^\W\d][^\[\]]{1,200}(?P<label>\]\[[\w -]{0,40}\])")
# A note's mark, or bold type that runs over paragraphs or is cut short.
_STRAY_STARS = re.compile(r"(?<=[a-z][.!?])\*{1,3}(?!\S)|^\*\*(?=[A-Z])", re.M)
_BOLD_PAIR = re.compile(r"(?<![\w*])\*\*(?=[^\s*])[^*\n]{1,400}\*\*(?!\*)")


def without_quote_marks(traced: Traced) -> Traced:
    """A quotation, or a reply in an e-mail, is prose. A change of depth ends a paragraph."""
    if not REPLY_MARKS.search(traced.text):
        return traced
    edits, start, last_depth = [], 0, 0
    for line in traced.text.split("\n"):
        marks = found[0] if (found := REPLY_MARKS.match(line)) else ""
        depth, goes_on = marks.count(">"), line[len(marks) :][:1].islower()
        if start and depth != last_depth and not goes_on:
            edits.append((start - 1, start, "\n\n"))
        if marks:
            edits.append((start, start + len(marks), ""))
        start, last_depth = start + len(line) + 1, depth
    return traced.edited(edits)


def without_markdown_blocks(traced: Traced) -> Traced:
    traced = _without_outer_fence(traced)
    traced = traced.set_aside(("code", *m.span()) for m in _FRONT_MATTER.finditer(traced.text))
    traced = traced.set_aside(_marked_blocks(traced.text))
    traced = traced.set_aside(("code", *m.span()) for m in _FORMULA.finditer(traced.text))
    traced = traced.set_aside(("table", *m.span()) for m in _TABLE_ROWS.finditer(traced.text))
    traced = traced.set_aside(("heading", *m.span()) for m in _WIKI_HEADING.finditer(traced.text))
    return traced.set_aside(_bold_headings(traced.text))


def _without_outer_fence(traced: Traced) -> Traced:
    """A chat model may put a fence around its whole answer, and be cut off before closing it."""
    text = traced.text
    if not (opening := _OPENING_FENCE.match(text)):
        return traced
    closing = _CLOSING_FENCE.search(text, opening.end())
    content = text[opening.end() : closing.start() if closing else None]
    is_whole = "```" not in content or bool(opening["language"] and closing)
    if is_whole and (opening["language"] or ends_in_stop(content)):
        return traced.edited((*fence.span(), "") for fence in (opening, closing) if fence)
    return traced


def _marked_blocks(text: str) -> Iterator[Region]:
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    for token in _BLOCKS.parse(text):
        if not token.map:
            continue
        first, last = token.map
        if token.type == "fence" and _is_fence(token):
            yield "code", starts[first], starts[last] - 1
        elif token.type == "table_open":
            while "|" not in lines[last - 1]:  # prose straight after a table is no row of it
                last -= 1
            yield "table", starts[first], starts[last] - 1
        elif token.type == "heading_open" and _is_heading(lines, first, last):
            yield "heading", starts[first], starts[last] - 1


def _is_fence(token: Token) -> bool:
    """A line of tildes may divide a story, and backticks may open a quotation."""
    language = token.info.strip().lower()
    is_divider = token.markup.startswith("~") and not language and ends_in_stop(token.content)
    return not is_divider and len(language.split()) < 4


def _is_heading(lines: list[str], first: int, last: int) -> bool:
    title = lines[first].strip()
    if last - first > 1:  # underlined, unless the line only divides paragraphs
        return last - first == 2 and len(title) <= _MAX_HEADING and _can_be_a_title(title)
    is_number_sign = title.lstrip("# ")[:1].isdigit() and not title.startswith("##")
    interrupts = first > 0 and lines[first - 1].strip() and not ends_in_stop(lines[first - 1])
    return len(title) <= _MAX_HEADING and not (is_number_sign and interrupts)


def _can_be_a_title(line: str) -> bool:
    """It may ask one question, but is not otherwise punctuated as prose."""
    words = without_item_mark(line.strip()).removesuffix("?")
    return not has_stops(words) and not words.endswith(('"', "\u201d"))


def _bold_headings(text: str) -> Iterator[Region]:
    for line in _BOLD_LINE.finditer(text):
        before = text[max(0, line.start() - 20) : line.start()]
        stands_apart = not before.strip() or before.endswith("\n\n") or ends_in_stop(before)
        if stands_apart and _can_be_a_title(line["title"]):
            yield "heading", *line.span()


def without_unmarked_blocks(traced: Traced) -> Traced:
    """Code that is only indented, and tables that are only aligned."""
    text = traced.text
    regions: list[Region] = []
    has_margin = any(line[:1].strip() for line in text.split("\n"))
    for start, end in paragraph_spans(text):
        lines = text[text.rfind("\n", 0, start) + 1 : end].split("\n")
        if any(line.rstrip().endswith((".", "!", "?", '."', ".\u201d")) for line in lines):
            continue
        is_indented = all(line.startswith(("    ", "\t")) for line in lines)
        if has_margin and is_indented and _CODE_SIGNS.search(text[start:end]):
            regions.append(("code", start, end))
        elif len(lines) > 1 and all(_COLUMN_GAP.search(without_item_mark(line)) for line in lines):
            regions.append(("table", start, end))
    return traced.set_aside(regions)


def without_inline_marks(traced: Traced) -> Traced:
    """Emphasis, links and code keep their words; a picture leaves nothing."""
    text = traced.text
    traced = traced.edited(
        (start + first, start + last, new)
        for start, end in paragraph_spans(text)
        if _INLINE_MARK.search(text, start, end)
        for first, last, new in _inline_edits(text[start:end])
    )
    # Chat models write "**Cost:**high", which is not quite Markdown.
    stars = (
        (at, at + 2, "")
        for m in _BOLD_PAIR.finditer(traced.text)
        for at in (m.start(), m.end() - 2)
    )
    traced = traced.edited(stars).sub(_STRAY_STARS, "")
    return traced.edited(
        edit
        for link in _REFERENCE_LINK.finditer(traced.text)
        for edit in ((link.start(), link.start() + 1, ""), (*link.span("label"), ""))
    )


def _inline_edits(paragraph: str) -> Iterator[Edit]:
    """The parser gives no offsets, so each token is looked for after the last."""
    source = _LITERAL.sub(lambda marks: marks["code"] or "'" * len(marks[0]), paragraph)
    done = 0
    for token in _INLINE.parseInline(source)[0].children or []:
        if token.type in ("link_close", "image"):
            found = _DESTINATION.search(source, done)
            start, end = done, found.end() if found else done
        else:
            marks = {"text": token.content, "link_open": "[", "hardbreak": "\\"}
            typed = marks.get(token.type, token.markup)
            if (start := source.find(typed, done)) < 0:
                return
            end = start + len(typed)
        if token.type == "code_inline":
            yield start, end, ""
            start = source.index("`", end)
            end = start + 1
        if token.type != "text" and end > start:
            yield start, end, token.content if token.type == "text_special" else ""
        done = end
