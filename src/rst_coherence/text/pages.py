"""What printing adds between pages: their numbers, and running headers."""

import re
from collections import Counter
from itertools import groupby, pairwise
from statistics import median

from rst_coherence.text.layout import ends_in_stop, without_item_mark
from rst_coherence.text.lines import is_unfinished
from rst_coherence.text.structure import paragraph_spans
from rst_coherence.text.traced import Edit, Region, Traced

_LINE = re.compile(r"\S(?:[^\n\f]*\S)?")
_NUMBER = re.compile(r"[-\u2013\u2014\[(|~ ]{0,6}(?:\d{1,3}|[ivx]{2,5})[-\u2013\u2014\])|~ ]{0,6}")
_PAGE_LABEL = re.compile(
    r"[-\u2013\u2014\[(= ]{0,8}(?:(?:page|p\.|pg\.?) ?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?|"
    r"\d{1,4} ?(?:of|/) ?\d{1,4}|\d{1,4} \| p ?a ?g ?e|page break)[-\u2013\u2014\])= ]{0,8}|"
    r".{1,60}(?: [|\u00b7\u2013\u2014-] |\s\s)page \d{1,4}(?: of \d{1,4})?",
    re.I,
)
_DIGITS = re.compile(r"\d+")
_MAX_HEADER = 100


def without_page_furniture(traced: Traced) -> Traced:
    """A sentence that a page break cut in two is joined again."""
    text = traced.text
    lines = list(_LINE.finditer(text))
    # gaps[n] stands before lines[n], and the last after them all.
    ends, starts = [0, *(m.end() for m in lines)], [*(m.start() for m in lines), len(text)]
    gaps = [text[end:start] for end, start in zip(ends, starts, strict=True)]
    words = [line[0] for line in lines]
    furniture = {n for n in range(len(lines)) if _is_page_number(words, gaps, n)}
    if not furniture and "\f" not in text:
        return traced
    furniture |= _running_headers(words, gaps, furniture)
    furniture |= _interruptions(words, gaps, furniture)
    body = [n for n in range(len(lines)) if n not in furniture]
    if not body:
        return traced
    edits: list[Edit] = []
    for before, after in zip([-1, *body], [*body, len(lines)], strict=True):
        if after - before > 1 or "\f" in gaps[after]:
            is_inside = before >= 0 and after < len(lines)
            goes_on = is_inside and (not ends_in_stop(words[before]) or words[after][0].islower())
            edits.append((ends[before + 1], starts[after], "\n" if goes_on else "\n\n"))
    regions: list[Region] = [("page", *lines[n].span()) for n in sorted(furniture)]
    return traced.noting(regions).edited(edits)


def without_stray_blank_lines(traced: Traced) -> Traced:
    """Those inside a sentence: where a page ended, or in a text that is double-spaced."""
    text, spans = traced.text, paragraph_spans(traced.text)
    pairs = [(a, b) for a, b in pairwise(spans) if not ends_in_stop(text[a[0] : a[1]])]
    going_on = [
        (a, b) for a, b in pairs if text[b[0]].islower() and not text[spans[0][0]].islower()
    ]
    if len(going_on) < max(2, len(spans) / 2):
        pairs = [(a, b) for a, b in going_on if _is_cut_short(text[a[0] : a[1]])]
    return traced.edited((a[1], b[0], "\n") for a, b in pairs)


def _is_cut_short(paragraph: str) -> bool:
    is_wrapped = "\n" in paragraph and paragraph[-1].isalpha()
    return is_wrapped or paragraph.endswith(("-", "\xad"))


def _is_page_number(lines: list[str], gaps: list[str], at: int) -> bool:
    if not (_NUMBER.fullmatch(lines[at]) or _PAGE_LABEL.fullmatch(lines[at])):
        return False
    follows_line = at > 0 and gaps[at].count("\n") == 1 and not ends_in_stop(lines[at - 1])
    ends_paragraph = at == len(lines) - 1 or gaps[at + 1].count("\n") > 1
    may_be_wrapped = follows_line and ends_paragraph and not lines[at][0].isalpha()
    return "\f" in gaps[at] + gaps[at + 1] or not may_be_wrapped


def _interruptions(lines: list[str], gaps: list[str], furniture: set[int]) -> set[int]:
    """Short lines that stand alone at a page's edge, in the middle of a sentence."""
    apart = [gap.count("\n") > 1 or "\f" in gap for gap in gaps]

    def stands_alone(n: int) -> bool:
        is_label = len(lines[n]) <= _MAX_HEADER and not lines[n][0].islower()
        is_apart = (apart[n] or n - 1 in furniture) and (apart[n + 1] or n + 1 in furniture)
        return n in furniture or (n > 0 and is_label and is_apart and not ends_in_stop(lines[n]))

    found: set[int] = set()
    for is_alone, members in groupby(range(len(lines)), stands_alone):
        group = list(members)
        before, after = group[0] - 1, group[-1] + 1
        if is_alone and before >= 0 and after < len(lines):
            at_edge = furniture.intersection(group) or "\f" in "".join(gaps[before + 1 : after + 1])
            if at_edge and lines[after][0].islower() and not ends_in_stop(lines[before]):
                found.update(group)
    return found


def _running_headers(lines: list[str], gaps: list[str], numbers: set[int]) -> set[int]:
    """Lines that stand at the edge of a page, and are the same on another but for a number."""
    page, pages = 0, {}
    for n in range(len(lines)):
        page += "\f" in gaps[n] or n in numbers
        if n not in numbers:
            pages[n] = page
    edges: dict[int, str] = {}
    for _, members in groupby(pages, pages.get):
        on_page = list(members)
        for n in on_page[:2] + on_page[-2:]:
            if len(lines[n]) <= _MAX_HEADER and not ends_in_stop(lines[n]):
                edges[n] = " ".join(_DIGITS.sub("", lines[n]).split())
    counts = Counter(wording for _, wording in {(pages[n], edges[n]) for n in edges})
    repeated = {n: counts[wording] for n, wording in edges.items() if counts[wording] > 1}
    headers = set(repeated)
    cuts = [n for n in range(1, len(lines)) if gaps[n].count("\n") > 1 or "\f" in gaps[n]]
    for start, end in pairwise([0, *cuts, len(lines)]):
        widths = [len(lines[n]) for n in range(start, end) if n in pages and n not in repeated]
        for n in repeated.keys() & range(start, end):
            # On many pages, even a line that looks like the rest of its paragraph is a header.
            blends_in = bool(widths) and repeated[n] == 2 and len(lines[n]) > 0.75 * median(widths)
            if _is_prose(lines, n, blends_in):
                headers.remove(n)
    return headers


def _is_prose(lines: list[str], at: int, blends_in: bool) -> bool:
    """Whether a repeated line is a list's item, or belongs with the lines around it."""
    line, words = lines[at], lines[at].split()
    is_worded = sum(word.islower() for word in words) > max(2, len(words) / 2)
    is_cut = line[0].islower() or line.endswith(":") or is_unfinished(line)
    opens_sentence = (
        0 < at < len(lines) - 1 and ends_in_stop(lines[at - 1]) and lines[at + 1][0].islower()
    )
    is_item = without_item_mark(line) != line and not line.endswith(line[0])  # not "- Draft -"
    return is_item or (is_worded and (blends_in or is_cut or opens_sentence))
