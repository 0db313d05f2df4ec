"""Marks that point to notes and sources, and the notes that they point to."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from rst_coherence.text.lines import is_unfinished
from rst_coherence.text.sentences import is_plain_word
from rst_coherence.text.traced import Edit, Region, Traced

_RAISED = "[\u2070\u00b9\u00b2\u00b3\u2074-\u2079]"
_DEFINITION = re.compile(
    r"^[ \t]*+(?:\[\^[^\]\s]{1,40}\]:.*+(?:\n(?!\[\^)[ \t]*+\S.*+|\n\n(?: {4}|\t)\S.*+)*+|"
    r"\[[^\]\n]{1,60}\]:[ \t]*+<?(?:https?:|www\.|mailto:|[./#]).*+)",
    re.M,
)
_BRACKETED = (
    r"\[(?:\^[^\]\s]{1,40}|\d{1,3}(?:\s?[,;\u2013-]\s?\d{1,3}){0,20}|(?:note|nb|fn) ?\d{1,3}|"
    r"citation needed|edit)\](?:\((?:#|https?:)[^()\s]*+\))?|\^\[[^\]]{1,400}\]|"
    r"\u3010\d[^\u3011]{0,60}\u3011"
)
_MARK = re.compile(
    rf"(?<=\S)(?:\s?(?:{_BRACKETED}))++|"
    # Not a power, as in km\u00b2.
    rf"(?:(?<=[a-zA-Z]{{3}})|(?<=[^\w\s])|(?<=\d{{4}})|(?<=[.!?] ))"
    rf"(?:\u207d?{_RAISED}++(?:[,\u02d2\u207b]{_RAISED}++)*+\u207e?|[\u2020\u2021]++)|"
    r"(?<=[a-z][.!?])(?:\^\d{1,3}\^?|\[[a-z]\]|\(\d{1,2}\))(?!\S)",
)
_NUMBER_AFTER_STOP = re.compile(
    r"(?<![\w./@-])(?P<word>[\w'\u2019-]{1,40}+)[)\"'\u201d\u2019]{0,2}(?P<stop>[.!?,;])"
    r"[)\"'\u201d\u2019]{0,2}(?P<mark>(?P<number>[1-9]\d{0,2})(?:[,\u2013-]\d{1,3}){0,9})"
    r"(?=\s++(?P<next>\S)|\s*+\Z)"
)
_NUMBER_IN_SERIES = re.compile(
    r"(?<=[a-z]{3})\d{1,2}(?=[.,;](?!\S))|(?<=[a-z][.!?]) ?\d{1,2}(?= ?[A-Z][a-z ]|[ \t]*+$)", re.M
)
_MIN_SERIES = 3
_NOTE = re.compile(
    rf"^[ \t]*+(?:\[(\d{{1,3}})\]:? |({_RAISED}{{1,3}})|(\d{{1,3}})[ \t](?=[A-Z])).*+", re.M
)


def without_notes(traced: Traced) -> Traced:
    traced = traced.set_aside(("note", *m.span()) for m in _DEFINITION.finditer(traced.text))
    traced = traced.set_aside(_footnotes(traced.text))
    return traced.edited(_marks(traced.text))


def _marks(text: str) -> Iterator[Edit]:
    done = 0
    for start, end, _ in sorted([*_set_off_marks(text), *_bare_numbers(text), *_series(text)]):
        if start >= done:
            yield start, end, ""
            done = end


def _set_off_marks(text: str) -> Iterator[Edit]:
    for mark in _MARK.finditer(text):
        before = text[max(0, mark.start() - 6) : mark.start()]
        is_named = mark[0][0] == " " and is_unfinished(before)  # as in "shown in [3]"
        is_link_label = before.endswith("]") and "^" not in mark[0]
        if not (is_named or is_link_label or mark[0][0] == "\n"):
            yield *mark.span(), ""


def _bare_numbers(text: str) -> Iterator[Edit]:
    """As in "It leaked.3 We left". After a comma or a figure, only the next in the series."""
    last = 0
    for found in _NUMBER_AFTER_STOP.finditer(text):
        word, number = found["word"], int(found["number"])
        ends_sentence = found["stop"] in ".!?" and not (found["next"] or "").islower()
        last_part = re.split("['\u2019-]", word)[-1]
        is_word = len(word) > 1 and is_plain_word(last_part if len(last_part) > 2 else word)
        is_year = len(word) == 4 and word.startswith(("1", "20")) and word.isdigit()
        is_next = number == last + 1 and (last > 0 or (is_year and ends_sentence))
        if (is_word and ends_sentence) or (is_next and (is_word or is_year)):
            last = number
            yield *found.span("mark"), ""


def _series(text: str) -> list[Edit]:
    """As in "It leaked3. We left" or "It leaked. 3 We left", but only if they count upwards."""
    found = list(_NUMBER_IN_SERIES.finditer(text))
    counts_up = all(int(b[0]) == int(a[0]) + 1 for a, b in pairwise(found))
    return [(*m.span(), "") for m in found] if len(found) >= _MIN_SERIES and counts_up else []


def _footnotes(text: str) -> Iterator[Region]:
    """Lines that open with the number of an earlier mark."""
    first_marks: dict[str, int] = {}
    for start, end, _ in _marks(text):
        for number in re.findall(r"\d+", unicodedata.normalize("NFKC", text[start:end])):
            first_marks.setdefault(number, start)
    last_end = -2
    for note in _NOTE.finditer(text):
        number = unicodedata.normalize("NFKC", note[1] or note[2] or note[3])
        stands_apart = note.start() == last_end + 1 or text.endswith("\n\n", 0, note.start())
        if stands_apart and first_marks.get(number, len(text)) < note.start():
            last_end = note.end()
            yield "note", *note.span()
