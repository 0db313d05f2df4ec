"""What each line of a text is: a list's item, a speaker's turn, a sentence, or only wrapping."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from rst_coherence.text.lines import GREETING, HEADER, ITEM_NUMBER, is_contents_line, is_unfinished
from rst_coherence.text.structure import paragraph_spans
from rst_coherence.text.traced import SENTENCE_BREAK, Kind, Traced
from rst_coherence.text.word_lists import word_list

_LINE = re.compile(rf"\S(?:[^\n{SENTENCE_BREAK}]*\S)?")
_STOP = r"[.!?\u2026][\"')\]\u2019\u201d*_ ]{0,4}"
_FINAL_STOP, _INNER_STOP = re.compile(rf"{_STOP}\Z"), re.compile(rf"{_STOP}\s")
# Private-use characters are what Word's bullets become in a PDF.
_BULLET = (
    "[\u2022\u2023\u2043\u2219\u25a0-\u25ff\u2610-\u2612\u2713\u2714\u2794-\u27a4\uf000-\uf0ff]"
)
_ITEM = re.compile(
    rf"(?:(?P<bullet>{_BULLET})\ufe0f?\s*+|(?P<dash>[-*+\u00b7\u2013\u2014\u2192\u2705]|o(?=\t))\s++|"
    rf"(?P<number>\(?{ITEM_NUMBER}[.)]|\d{{3}}[.)]|\d(?:\.\d{{1,2}})++(?=\s++[A-Z]))\s++|"
    r"(?P<tight>-|\d{1,2}[.)])(?=[A-Z][a-z ]))(?:\[[ xX]\]\s++)?(?=\S)"
)
_BULLETED_LINE = re.compile(r"(?:^[ \t]*+|(?<=:)(?= ))(?= ?\u2022).*", re.M)
_BEFORE_BULLET = re.compile(r"(?<=\S) ++(?=\u2022)")
_TIME = r"[\[(]?\d[\d/.,: \u202f-]{2,22}(?:[AaPp][Mm])?[\])]?"
_NAME = r"[\[#@]?[^\W\d][\w.'\u2019#-]{0,24}(?: [A-Z\d][\w.]{0,20}){0,2}\]?"
_TURN = re.compile(
    rf"(?:{_TIME}(?: -)? )?(?P<speaker>{_NAME}(?=:| [\[(])|<\w{{1,24}}(?=> ))"
    rf"(?: {_TIME}| \([^()]{{1,30}}\))?[:>]\s++(?=\S)"
)
_ROLES, _LEAD_INS = word_list("roles"), word_list("lead_ins")
_MAX_WIDTH = 200  # no one wraps lines as long as this
_FULL = 0.75  # of the longest line, since letters differ in width


@dataclass(frozen=True)
class Run:
    """Lines that belong together. No sentence crosses from one run to the next."""

    kind: Kind
    start: int
    end: int
    opens_paragraph: bool


@dataclass
class _Line:
    start: int
    text: str
    follows_break: bool
    kind: Kind = "paragraph"
    mark: int = 0  # the length of its bullet, or of its speaker's name


def ends_in_stop(text: str) -> bool:
    return bool(_FINAL_STOP.search(text.rstrip()[-6:]))


def has_stops(text: str) -> bool:
    return bool(_INNER_STOP.search(text + " "))


def without_item_mark(line: str) -> str:
    return mark.string[mark.end() :] if (mark := _ITEM.match(line.strip())) else line


def with_bullets_on_lines(traced: Traced) -> Traced:
    """A list whose line breaks were lost."""
    return traced.edited(
        (*gap.span(), "\n")
        for line in _BULLETED_LINE.finditer(traced.text)
        for gap in _BEFORE_BULLET.finditer(traced.text, *line.span())
    )


def find_runs(text: str, by_line: bool) -> Iterator[Run]:
    paragraphs = [_lines(text, *span) for span in paragraph_spans(text, by_line)]
    _mark_items(paragraphs)
    _mark_turns(paragraphs)
    wrap_width = max((_width(lines) for lines in paragraphs if _surely_wraps(lines)), default=0)
    for lines in paragraphs:
        cuts = [n for n, line in enumerate(lines) if line.mark or line.follows_break]
        width = _width(lines)
        for first, last in pairwise([*cuts, len(lines)]):
            yield from _runs(lines[first:last], width, wrap_width, first == 0)


def _lines(text: str, start: int, end: int) -> list[_Line]:
    lines: list[_Line] = []
    for line in _LINE.finditer(text, start, end):
        follows_break = not lines or SENTENCE_BREAK in text[start : line.start()]
        lines.append(_Line(line.start(), line[0], follows_break))
        start = line.end()
    return lines


def _width(lines: list[_Line]) -> int:
    return max((len(line.text) for line in lines if " " in line.text), default=0)


def _has_room(line: str, following: str, width: int) -> bool:
    """Whether the next word would have fitted, so that wrapping does not explain the break."""
    return width > _MAX_WIDTH or len(line) + 1 + len(following.split(maxsplit=1)[0]) < _FULL * width


def _openings(
    paragraphs: list[list[_Line]], pattern: re.Pattern[str]
) -> Iterator[tuple[_Line, re.Match[str]]]:
    """The lines that open with the pattern, but for those that wrapping put it at the head of."""
    for lines in paragraphs:
        marks, width = [pattern.match(line.text) for line in lines], _width(lines)
        are_many = sum(map(bool, marks)) >= max(2, len(lines) / 3)
        for at, (line, mark) in enumerate(zip(lines, marks, strict=True)):
            before = lines[at - 1].text
            is_after_end = line.follows_break or ends_in_stop(before) or before.endswith(":")
            if mark and (is_after_end or are_many or _has_room(before, line.text, width)):
                yield line, mark


def _mark_items(paragraphs: list[list[_Line]]) -> None:
    def style(mark: re.Match[str]) -> str:
        number = (mark["number"] or "").strip("(")
        return "initial" if number[:-1].isalpha() and number.endswith(".") else "item"

    found = list(_openings(paragraphs, _ITEM))
    counts = Counter(style(mark) for _, mark in found)
    numbers = {mark["number"] for _, mark in found}
    is_lettered = any({a, b} <= numbers for a, b in (("a.", "b."), ("A.", "B."), ("i.", "ii.")))
    is_lettered = is_lettered or {"I.", "II."} <= numbers
    for line, mark in found:
        # One dash or number may be part of a sentence, and a letter may be someone's initial.
        if mark["bullet"] or (counts["item"] > 1 if style(mark) == "item" else is_lettered):
            line.kind, line.mark = "item", mark.end()


def _mark_turns(paragraphs: list[list[_Line]]) -> None:
    found = [
        (line, mark)
        for line, mark in _openings(paragraphs, _TURN)
        if not line.mark
        and not HEADER.match(line.text)
        and mark["speaker"].lower().split()[0] not in _LEAD_INS
    ]
    speakers = Counter(mark["speaker"].lower() for _, mark in found)
    someone_returns = len(found) > len(speakers)
    fills_the_text = len(found) > 2 and len(found) == sum(map(len, paragraphs))
    if len(speakers) > 1 and (someone_returns or fills_the_text or set(speakers) <= _ROLES):
        for line, mark in found:
            line.kind, line.mark = "turn", mark.end()


def _runs(lines: list[_Line], width: int, wrap_width: int, opens_paragraph: bool) -> Iterator[Run]:
    """`width` is the paragraph's, and `wrap_width` that at which the text wraps, or 0."""
    texts = [line.text for line in lines]
    fills_lines = _FULL * width <= wrap_width and not any(
        _has_room(line, following, wrap_width) for line, following in pairwise(texts)
    )
    is_wrapped = fills_lines or _is_wrapped(texts, width)
    cuts = [n for n in range(1, len(lines)) if _ends_run(texts[n - 1], texts[n], width, is_wrapped)]
    for first, last in pairwise([0, *cuts, len(lines)]):
        start, end = lines[first].start + lines[first].mark, lines[last - 1].start
        yield Run(lines[0].kind, start, end + len(texts[last - 1]), opens_paragraph and first == 0)


def _surely_wraps(lines: list[_Line]) -> bool:
    """Whether a sentence that opens with a capital goes on, in lower case, after a full line."""
    width = _width(lines)
    return not lines[0].text[0].islower() and any(
        following.text[0].islower() and not _has_room(line.text, following.text, width)
        for line, following in pairwise(lines)
        if ends_in_stop(lines[-1].text) and not (following.follows_break or following.mark)
    )


def _is_wrapped(lines: list[str], width: int) -> bool:
    """Whether the lines that end in no stop mostly go on in the next."""
    breaks = [(line, following) for line, following in pairwise(lines) if not ends_in_stop(line)]
    stops_within = any(_INNER_STOP.search(line) for line in lines)
    # In a text without capitals, or in nothing else, the start of a line says nothing.
    whole = " ".join(lines)
    is_cased = not whole.isupper() and any(word.istitle() for word in whole.split() if word != "I")
    is_cased = is_cased and (has_stops(whole) or not whole[0].islower())
    going_on = sum(
        is_unfinished(line.lower()) or line.endswith("-") or (is_cased and following[0].islower())
        for line, following in breaks
    )
    if going_on >= len(breaks) / 3:
        return True
    all_capitals = len(lines) > 2 and not any(line[0].islower() for line in lines)
    if is_cased and all_capitals and not (stops_within and ends_in_stop(lines[-1])):
        return False
    are_full = not any(_has_room(line, following, width) for line, following in breaks)
    return are_full and (has_stops(whole) or (going_on > 0 and not is_cased))


def _ends_run(line: str, following: str, width: int, is_wrapped: bool) -> bool:
    has_room = _has_room(line, following, width)
    if is_contents_line(line) or (HEADER.match(following) and (has_room or HEADER.match(line))):
        return True
    if ends_in_stop(line):
        return False  # whether it ends a sentence is the splitter's to say
    if has_room and GREETING.fullmatch(line):
        return True
    if line.endswith((",", ";", "-", "\xad")) and len(line.split()) > 3:
        return False
    if is_wrapped:
        return has_room and not following[0].islower() and not is_unfinished(line)
    return not (is_unfinished(line) and following[0].islower() and not has_room)
