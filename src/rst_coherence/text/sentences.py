"""The `learned` splitter: whether each stop ends a sentence.

Known abbreviations follow rules, since a treebank has few of each. A logistic regression that was
learned from GUM (parsers/treebank/splitter.py) judges every other stop.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from rst_coherence.text.lines import ITEM_NUMBER, STRAIGHT_QUOTES, Span, blocks, is_contents_line
from rst_coherence.text.word_lists import word_list

MODEL = Path(__file__).with_name("sentences.json")
_TITLES = word_list("titles")
_BEFORE_NUMBERS = word_list("before_numbers")
_ABBREVIATIONS = (_BEFORE_NUMBERS - word_list("also_words")) | word_list("abbreviations")
_SURE_OPENERS = word_list("sure_openers")
_INITIALS = re.compile(r"(?:[a-z]\.)*[a-z]")
_ITEM_NUMBER = re.compile(rf"\s*\(?{ITEM_NUMBER}")
_NEXT_ITEM = re.compile(r"\d{1,2}[.)] [A-Z]")
_STOP = re.compile(
    r"(?P<mark>[.!?\u2026]++(?: [.!?]++)*+|[:;](?=\s))(?P<closers>(?:[\"')\]]| ''| \))*+)"
    r"(?P<tail>(?:\s?\[\d[\d, \u2013-]{0,20}\]|\s[:;]-?[()DP](?!\S)|\s?[\U0001f300-\U0001faff])*+)"
    r"(?P<gap>\s*+)"
)
_LAST_WORD = re.compile(r"[^\s(\[\"]*+\s?\Z")
_NEXT_WORD = re.compile(r"(?P<opener>[\"'`(\[ ]{0,4})(?P<word>\w{1,20}|.)(?P<rest>\S{0,30})", re.S)
_ADDRESS = re.compile(r"[/@\\_=]|www\.|\.(?:com|org|net|edu|gov)\b", re.I)
_REACH = 40  # characters looked at before a stop, which keeps the time linear


@dataclass(frozen=True)
class Stop:
    """`verdict` is a rule's answer, or None for the regression to judge by `features`."""

    end: int
    verdict: bool | None
    features: list[str]


@cache
def _model() -> tuple[dict[str, float], frozenset[str]]:
    """Its weights, and the common words, which are seldom capitalised except to open a sentence."""
    content = json.loads(MODEL.read_bytes())
    return content["weights"], frozenset(content["common_words"].split())


def split_paragraph(paragraph: str, typed: str) -> list[Span]:
    (weights, common_words), spans = _model(), []
    for start, end in blocks(paragraph, typed):
        block, cuts = paragraph[start:end], [0]
        for stop in [] if is_contents_line(block) else stops(block, common_words):
            odds = sum(weights.get(feature, 0) for feature in stop.features)
            ends_sentence = odds > 0 if stop.verdict is None else stop.verdict
            is_item_number = _ITEM_NUMBER.fullmatch(block, cuts[-1], stop.end - 1)
            if ends_sentence and not (is_item_number and block[stop.end - 1] == "."):
                cuts.append(stop.end)
        for first, last in pairwise([*cuts, len(block)]):
            piece = block[first:last]
            spans.append((start + last - len(piece.lstrip()), start + first + len(piece.rstrip())))
    return spans


def stops(block: str, common_words: frozenset[str]) -> Iterator[Stop]:
    block = block.translate(STRAIGHT_QUOTES).rstrip()
    lacks_capitals = block[1:].islower() or block.lstrip()[:1].islower()
    for stop in _STOP.finditer(block):
        following = _NEXT_WORD.match(block, stop.end())
        before = block[max(0, stop.start() - _REACH) : stop.start()]
        if not following or not before.strip():
            continue
        last = _LAST_WORD.search(before)
        word, after = last[0].strip() if last else "", _kind(following["word"], common_words)
        verdict: bool | None
        if not stop["gap"]:
            verdict = _without_a_space(word, stop, following, after, common_words)
        elif after == "lower" and stop["closers"] and stop["mark"][0] in "!?":
            verdict = False  # as in: "Is it open?" she asked.
        elif _NEXT_ITEM.match(block, stop.end()) and is_plain_word(word):
            verdict = True
        elif stop["mark"] == ".":
            verdict = _after_abbreviation(word, after, following, before, lacks_capitals)
        else:
            verdict = None
        mark = "..." if stop["mark"].startswith(("..", ". .", "\u2026")) else stop["mark"][0]
        closer, opener = stop["closers"].strip()[-1:], following["opener"][:1]
        features = [
            mark,
            f"{mark} {after}",
            f"{mark}{closer} {after} {lacks_capitals}",
            f"{mark}{closer} {opener}{after}",
            f"{mark} after {_shape(word, common_words)} {after}",
            f"{mark} spaced {before[-1].isspace()} {after}",
        ]
        yield Stop(stop.end("tail"), verdict, features)


def is_plain_word(word: str) -> bool:
    return word.isalpha() and word.lower() not in _TITLES | _BEFORE_NUMBERS | _ABBREVIATIONS


def _kind(word: str, common_words: frozenset[str]) -> str:
    if word[0].isupper():
        return "opener" if word.lower() in common_words else "name"
    if word[0].isalpha():
        return "lower"
    return "number" if word[0].isdigit() else "closer" if word in ",;:.)]" else "symbol"


def _shape(word: str, common_words: frozenset[str]) -> str:
    if word.lower() in common_words:
        return "common"
    if not word.isalpha():
        return "number" if word.isdigit() else "other"
    has_vowel = any(vowel in word.lower() for vowel in "aeiouy")
    return "long" if len(word) > 3 and has_vowel else "short"


def _after_abbreviation(
    word: str, after: str, following: re.Match[str], before: str, lacks_capitals: bool
) -> bool | None:
    plain = word.lower().lstrip("0123456789'$")
    if plain in _TITLES or (plain in _BEFORE_NUMBERS and after == "number"):
        return False
    if plain in _ABBREVIATIONS or _INITIALS.fullmatch(plain):
        is_initial = len(following["word"]) == 1 and following["rest"].startswith(".")
        if after == "opener":
            # A name's middle initial can precede a word: "John F. Brown".
            in_name = len(word) == 1 and word != "I" and _follows_a_name(before)
            return not is_initial and not (in_name and following["word"] not in _SURE_OPENERS)
        if after == "lower" and lacks_capitals:
            return plain == "etc" and following["word"].title() in _SURE_OPENERS
        return after == "name" and plain == "etc"
    return None


def _follows_a_name(before: str) -> bool:
    earlier = before.split()[-2:-1]
    return not earlier or earlier[0][0].isupper()


def _without_a_space(
    word: str,
    stop: re.Match[str],
    following: re.Match[str],
    after: str,
    common_words: frozenset[str],
) -> bool:
    """As in "It leaked.We left", but not in an address, a number, a file's name or "Ph.D"."""
    first, plain = following["word"], word.lower().rpartition(".")[2]
    if following["opener"] or _ADDRESS.search(word + stop["mark"] + first + following["rest"]):
        return False
    if stop["mark"][0] in "!?":
        return len(plain) > 1 and first.isalpha() and (first.istitle() or first in common_words)
    if plain in _TITLES or following["rest"].startswith("(") or (len(plain) < 2 and word != "I"):
        return False
    if after == "lower":
        return stop["mark"] == "." and plain in common_words and first.title() in _SURE_OPENERS
    if not first.istitle() or (len(first) == 1 and following["rest"].startswith(".")):
        return False
    if after == "opener":
        return plain.isalpha() or len(plain) > 2
    return plain.isalpha() and word[-len(plain) :].islower() and plain not in _ABBREVIATIONS
