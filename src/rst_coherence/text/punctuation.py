"""Minor punctuation repairs that keep CODRA from crashing.

No rule changes a letter, a digit or a paragraph break, and each takes linear time.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from rst_coherence.text.settings import PunctuationSettings

# A paragraph, from its first visible character to its last.
_PARAGRAPH = re.compile(r"\S(?:[^\S\n]*+\n?[^\S\n]*+\S)*+")
_RULE_LINE = re.compile(r"^([^\S\n]*+)([-_=*~#+])\2{3,}+(?=[^\S\n]*$)", re.M)
_DASH_RUN = re.compile(r"-{4,}")
_LONG_SMILE = re.compile(r"(?<=[:;=])(-?)([()])\2+")
_BRACKET = re.compile(r"[\[\]]")
_SQUARE_PAIR = re.compile(r"\[[^\[\]]*+\]")
_CHUNK = re.compile(r"\S+")
# Brackets that CODRA's tokeniser would leave inside a longer token.
_FUSED = re.compile(r"(?<=[()\[\]{}])(?=[()\[\]{}])|(?<=[^\W\d_]\.)(?=[)\]}])")
_AROUND_BRACKET = re.compile(r"(?<=[^\s])(?=[()\[\]{}])|(?<=[()\[\]{}])(?=[^\s])")
_ABBREVIATED = re.compile(r"(?:\betc|\binc|\bcorp|\bltd|\bco|\bjr|\bal|\.[a-z])\.$", re.I)
_ADDRESS = re.compile(r"://|www\.|\w@\w")
_CLOSING_AFTER_QUOTE_OR_STOP = re.compile(
    r"(?<=[\"'`.!?\u2018-\u201f\u00ab\u00bb\u2039\u203a\u2032\u2033\u2026\u3002\uff01\uff1f])"
    r"(?=[)\]}])"
)
_EMPTY_QUOTES = re.compile(r"(?<!\S)'(?: +')+(?!\S)")
_CLOSERS = "\"')]}\u2019\u201d "
_STOPS = (".", "!", "?", "\u2026", "\u3002", "\uff01", "\uff1f")

Rule = Callable[[str], tuple[str, int]]


@dataclass(frozen=True)
class Repair:
    text: str
    counts: dict[str, int]


def _square_brackets(paragraph: str) -> tuple[str, int]:
    """A bracket with no partner, or around another pair, looks like a chunk marker."""
    paired = {at for m in _SQUARE_PAIR.finditer(paragraph) for at in (m.start(), m.end() - 1)}
    strays = len(_BRACKET.findall(paragraph)) - len(paired)
    round_form = {"[": "(", "]": ")"}
    return _BRACKET.sub(
        lambda m: m[0] if m.start() in paired else round_form[m[0]], paragraph
    ), strays


def _square_pairs(paragraph: str) -> tuple[str, int]:
    """CODRA takes even a paired ] for a chunk marker, and drops it."""
    characters, opened, pairs = list(paragraph), [], 0
    for bracket in _BRACKET.finditer(paragraph):
        if bracket[0] == "[":
            opened.append(bracket.start())
        elif opened:
            characters[opened.pop()], characters[bracket.start()] = "(", ")"
            pairs += 1
    return "".join(characters), pairs


def _fused_brackets(paragraph: str) -> tuple[str, int]:
    def space(match: re.Match[str]) -> str:
        chunk = match[0]
        if _ADDRESS.search(chunk):
            return _AROUND_BRACKET.sub(" ", chunk)

        def gap(at: re.Match[str]) -> str:
            before = chunk[max(0, at.start() - 6) : at.start()]
            return " " if before[-1] != "." or _ABBREVIATED.search(before) else ""

        return _FUSED.sub(gap, chunk)

    spaced = _CHUNK.sub(space, paragraph)
    return spaced, len(spaced) - len(paragraph)


def _final_stop(paragraph: str) -> tuple[str, int]:
    """Also gives a greeting, a signature or a lone date the second token that CODRA needs."""
    chunks = paragraph.rsplit(maxsplit=1)
    last = chunks[-1]
    if len(chunks) == 1 and len(set(last)) == 1 and not last[0].isalnum():
        return paragraph + " .", 1
    ended = paragraph.rstrip(_CLOSERS).endswith(_STOPS) or last.endswith((":", ";", ","))
    if ended:
        return paragraph, 0
    return paragraph + ("." if last[-1].isalnum() and not _ADDRESS.search(last) else " ."), 1


def _needs_no_stop(paragraph: str) -> bool:
    """Whether only symbols follow the last stop, as in `Great! :)`, or all is emoji or stops.

    A further stop would be a sentence of one token.
    """
    symbols = "".join(takewhile(lambda character: not character.isalnum(), reversed(paragraph)))
    is_wordless = len(symbols) == len(paragraph)
    return any(stop in symbols for stop in _STOPS) or (is_wordless and not symbols.isascii())


RULES: dict[str, Rule] = {
    "rule_lines": partial(_RULE_LINE.subn, r"\1--"),
    "dash_runs": partial(_DASH_RUN.subn, "--"),
    "square_brackets": _square_brackets,
    "square_pairs": _square_pairs,
    "emoticons": partial(_LONG_SMILE.subn, r"\1\2"),
    "fused_brackets": _fused_brackets,
    "closing_brackets": partial(_CLOSING_AFTER_QUOTE_OR_STOP.subn, " "),
    "empty_quotes": partial(_EMPTY_QUOTES.subn, "''"),
    "final_stops": _final_stop,
}


def repair(text: str, settings: PunctuationSettings | None = None) -> Repair:
    switches = settings or PunctuationSettings()
    counts = dict.fromkeys(RULES, 0)
    active = [name for name in RULES if getattr(switches, name)]

    def mend(match: re.Match[str]) -> str:
        paragraph, before = match[0], None
        # One repair can uncover another (a shortened smile's stop), so go on until none applies.
        while paragraph != before:
            before = paragraph
            for name in active:
                is_limited = name == "final_stops" and switches.no_stop_after_symbols
                if is_limited and _needs_no_stop(paragraph):
                    continue
                paragraph, count = RULES[name](paragraph)
                counts[name] += count
        return paragraph

    return Repair(_PARAGRAPH.sub(mend, text), counts)
