"""What a line break means: the end of an item, greeting or heading, or only wrapping."""

import re
from itertools import accumulate, pairwise

from rst_coherence.text.word_lists import word_list

Span = tuple[int, int]
STRAIGHT_QUOTES = str.maketrans({"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"'})
ITEM_NUMBER = r"(?:\d{1,2}(?:\.\d{1,2}){0,3}|[a-zA-Z]|[ivx]{1,4}|[IVX]{1,4})"
_ITEM = re.compile(rf"(?:[-*+\u2013\u2022\u00b7\u25aa\u25e6]|\(?{ITEM_NUMBER}[.)])\s|\u2022")
REPLY_MARKS = re.compile(r"^[ \t]*+(?:>[ \t]*+)++", re.M)
_LEADER = re.compile(r"(?:\. ?){5}\s*\w{1,5}$")
HEADER = re.compile(r"(?:from|to|cc|bcc|sent|date|subject|re|tel|phone|fax|e-?mail):", re.I)
GREETING = re.compile(
    r"(?:(?:hi|hey|hello|dear|good (?:morning|afternoon|evening))\b[^.!?,]{0,30}|thanks|thank you|"
    r"cheers|best|sincerely|(?:kind |best |warm )?(?:regards|wishes))[,:!]?",
    re.I,
)
_UNFINISHED = re.compile(rf"\b(?:{'|'.join(sorted(word_list('unfinished')))})$")
_WRAP_WIDTHS = range(28, 133)


def without_reply_marks(text: str) -> str:
    """Spaces in place of the `>` that opens each line of a quoted reply."""
    plain = REPLY_MARKS.sub(lambda marks: " " * len(marks[0]), text)
    return plain if plain.strip() else text


def is_contents_line(line: str) -> bool:
    """Whether a line of dots leads to a page number."""
    return bool(_LEADER.search(line.rstrip()[-30:]))


def is_unfinished(line: str) -> bool:
    return bool(_UNFINISHED.search(line[-6:]))


def blocks(paragraph: str, typed: str) -> list[Span]:
    """Runs of lines that no sentence crosses. `typed` is the paragraph with its reply marks."""
    raw = paragraph.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in raw)]
    lines = [line.strip() for line in raw]
    depths = [
        marks[0].count(">") if (marks := REPLY_MARKS.match(line)) else 0
        for line in typed.split("\n")
    ]
    width = max(map(len, lines))
    is_wrapped = any(line[:1].islower() and not _ITEM.match(line) for line in lines[1:])
    is_wrapped = is_wrapped or any(is_unfinished(line) for line in lines[:-1])
    items = sum(bool(_ITEM.match(line)) for line in lines)
    cuts = [0]
    for number, (line, following) in enumerate(pairwise(lines), 1):
        has_room = width not in _WRAP_WIDTHS or len(f"{line} {following.split()[0]}") < 0.85 * width
        if (
            (_ITEM.match(following) and (items > 1 or has_room or line.endswith(":")))
            or (depths[number] != depths[number - 1] and not following[0].islower())
            or _ends_here(line, following, has_room, is_wrapped)
        ):
            cuts.append(number)
    return [(starts[first], starts[last] - 1) for first, last in pairwise([*cuts, len(lines)])]


def _ends_here(line: str, following: str, has_room: bool, is_wrapped: bool) -> bool:
    """`has_room` says that the next line's first word would have fitted on this one."""
    if is_contents_line(line) or HEADER.match(following):
        return True
    if is_unfinished(line):
        return False
    if has_room and GREETING.fullmatch(line):
        return True
    if following[0].islower() or (line.endswith(",") and len(line.split()) > 3):
        return False
    if has_room or GREETING.fullmatch(following):
        return True
    # A full line is wrapped, unless it is short and nothing else here continues a sentence.
    return not is_wrapped and len(line) < 55 and following[-1].isalnum()
