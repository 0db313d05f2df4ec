"""Fitting a text to CODRA's limits, and judging what comes back."""

import re
from itertools import takewhile

from anyascii import anyascii

from rst_coherence.parsers.interface import Failure
from rst_coherence.trees.dis import read_dis
from rst_coherence.trees.tree import Tree, TreeError

# A token of 100 characters crashes the boundary-feature program.
_LONG_TOKEN = re.compile(r"\S{80}(?=\S)")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f]")
_BLANK_LINES = re.compile(r"\n(?: *+\n)++")
_CHUNK = re.compile(r"(\s*+)(\S+)")
_STOP = re.compile(r"[.!?]")
_STOP_THEN_GAP = re.compile(r"[.!?][^\s.!?]*+\s")
_QUOTES = "\"'`"
# An address, initials or an abbreviation keeps its stop inside its token.
_KEEPS_ITS_STOP = re.compile(r"(?:[^\s./@]*+[./@]\S*\w|[A-Za-z]{1,5})\.")
_EXIT_REASONS = {
    10: "segmenter crashed",
    11: "parser crashed",
    12: "empty tree",
    13: "out of memory",
}


def prepare(text: str) -> str:
    """ASCII (other bytes become `?`), with no overlong token and none of CODRA's own marker.

    A sentence of one token crashes the segmenter, so no punctuation is left to stand as a sentence.
    """
    plain = anyascii("".join(c if c.isascii() or c.isalnum() else _symbol(c) for c in text))
    plain = _CONTROL.sub(" ", plain).replace("EDU_BREAK", "EDU BREAK")
    paragraphs = _BLANK_LINES.split(_LONG_TOKEN.sub(r"\g<0> ", plain))
    kept = [_without_lone_tokens(part.strip()) for part in paragraphs if letters(part)]
    return "\n\n".join(kept) + "\n"


def _without_lone_tokens(paragraph: str) -> str:
    paragraph = _with_last_stop_last(_without_stray_stops(paragraph))
    if _KEEPS_ITS_STOP.fullmatch(paragraph):
        return paragraph.removesuffix(".") + " ."
    return paragraph


def _without_stray_stops(paragraph: str) -> str:
    """Drop the stops that end no sentence, as the second does in `etc... . They`."""
    kept, is_between_sentences = [], True
    for gap, chunk in _CHUNK.findall(paragraph):
        ends_sentence = chunk.rstrip(_QUOTES).endswith((".", "!", "?"))
        is_only_stops = ends_sentence and not chunk.strip(".!?" + _QUOTES)
        if not (is_only_stops and is_between_sentences):
            kept.append(gap + chunk)
        is_between_sentences = ends_sentence
    return "".join(kept).lstrip()


def _with_last_stop_last(paragraph: str) -> str:
    """Symbols after the last sentence join it: `Great! *` becomes `Great * !`."""
    length = sum(1 for _ in takewhile(lambda c: not c.isalnum(), reversed(paragraph)))
    words, symbols = paragraph[: len(paragraph) - length], paragraph[len(paragraph) - length :]
    if not (stop := _STOP_THEN_GAP.search(symbols)):
        return paragraph
    return " ".join([words, *_STOP.sub(" ", symbols).split(), stop[0][0]])


def _symbol(character: str) -> str:
    """A dash or quote in ASCII, but an emoji not spelled out: that would add words."""
    plain = anyascii(character)
    return " " if any(map(str.isalnum, plain)) else plain


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def is_own_failure(exit_code: int) -> bool:
    return exit_code == 0 or exit_code in _EXIT_REASONS


def judge(prepared: str, exit_code: int, output: str, errors: str) -> Tree | Failure:
    if exit_code:
        # CODRA's checks wait for a key, and get end-of-file instead.
        check_failed = "EOFError" in errors and exit_code != 13
        reason = _EXIT_REASONS[exit_code]
        return Failure(
            reason.replace("crashed", "check failed") if check_failed else reason, errors[-500:]
        )
    try:
        tree = read_dis(output)
    except TreeError as error:
        return Failure("unreadable tree", str(error))
    if letters("".join(edu.text for edu in tree.edus)) != letters(prepared):
        return Failure("the tree is of another text")
    return tree
