"""HTML's tags inside a text, and the marks with which generators end sentences."""

import re
from collections.abc import Iterator

from rst_coherence.text.markdown import CODE_SPAN
from rst_coherence.text.traced import SENTENCE_BREAK, Kind, Region, Traced
from rst_coherence.text.word_lists import word_list

INLINE_TAGS, BLOCK_TAGS = word_list("inline_tags"), word_list("block_tags")
NOT_PROSE: dict[str, Kind] = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6", "title", "figcaption"), "heading"),
    **dict.fromkeys(("head", "script", "style", "pre", "svg", "nav", "noscript"), "code"),
    "table": "table",
}
_ATTRIBUTES = r"""(?:\s++[\w:-]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))?)*+\s*+/?"""
_TAG = re.compile(rf"{CODE_SPAN}|<(?P<closes>/?)(?P<name>[a-z]\w*+){_ATTRIBUTES}>", re.I)
_HIDDEN = re.compile(r"<!--[^<]*?(?:<(?!!--)[^<]*?)*?-->|<(?:!doctype|\?xml)[^<>]*+>", re.I)
_RAISED_NOTE = re.compile(
    r"(?:(?<=[^\W\d]{3})|(?<=[^\w\s]))<sup\b[^<>]*+>(?:<[^<>]*+>|[\d\s,*\[\]\u2013-]){1,30}?</sup>",
    re.I,
)
_LINE_MARK = r"</?(?:br|newline|nl)(?: [^<>]{0,60})?/?>|< br ?/? >|\[newline\]"
_SENTENCE_MARK = (
    r"</?(?:n|q|t|s|sep|eos|bos|pad|sent|s_sep|eop)\s?/?>|<\|\w+\|>|\[(?:x_)?sep\]|\[cls\]"
)
_MARKS = re.compile(rf"(?P<code>{CODE_SPAN})|(?:(?:{_LINE_MARK}|{_SENTENCE_MARK})\s*+)++", re.I)
_QUOTATION = re.compile(r"<q>(?=[^<]*+</q>)|</q>", re.I)
_BLANK_LINE = re.compile(r"\n\s*\n")
_MASKS = ("unk", "mask")  # these stand for words


def without_tags(traced: Traced) -> Traced:
    traced = traced.sub(_HIDDEN, "").sub(_RAISED_NOTE, "").sub(_QUOTATION, '"')
    traced = traced.set_aside(_elements_without_prose(traced.text))
    return traced.sub(_MARKS, _break_for).sub(_TAG, _text_for)


def unknown_tag(text: str) -> str | None:
    """The first that is left in a text, if any."""
    tags = (tag for tag in _TAG.finditer(text) if tag["name"])
    return next((tag[0] for tag in tags if tag["name"].lower() not in _MASKS), None)


def _elements_without_prose(text: str) -> Iterator[Region]:
    tags = [tag for tag in _TAG.finditer(text) if (tag["name"] or "").lower() in NOT_PROSE]
    last_closed = {tag["name"].lower(): tag.start() for tag in tags if tag["closes"]}
    opened, start, depth = "", 0, 0
    for tag in tags:
        name = tag["name"].lower()
        if not depth and not tag["closes"] and last_closed.get(name, 0) > tag.start():
            opened, start, depth = name, tag.start(), 1
        elif depth and name == opened:
            depth += -1 if tag["closes"] else 1
            if not depth:
                yield NOT_PROSE[name], start, tag.end()


def _break_for(marks: re.Match[str]) -> str:
    if marks["code"]:
        return marks[0]
    is_blank_line = len(re.findall(_LINE_MARK, marks[0], re.I)) > 1 or _BLANK_LINE.search(marks[0])
    return "\n\n" if is_blank_line else SENTENCE_BREAK


def _text_for(tag: re.Match[str]) -> str:
    name = (tag["name"] or "").lower()
    has_bare_words = " " in tag[0].rstrip(" />") and "=" not in tag[0]  # as in "a <b and c> d"
    if has_bare_words:
        return tag[0]
    return "" if name in INLINE_TAGS else "\n\n" if name in BLOCK_TAGS else tag[0]
