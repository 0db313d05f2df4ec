"""A text as the tokens between which an EDU may begin."""

import re
import zlib
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from rst_coherence.errors import InputError
from rst_coherence.text.settings import Splitter
from rst_coherence.text.structure import as_read, sentence_spans

MAX_WORDS = 30_000
MAX_TOKENS = 3 * MAX_WORDS
WORD_BUCKETS = 2048
SHAPES = 12
# What stands before a token.
INSIDE, SENTENCE, PARAGRAPH = range(3)

_TOKEN = re.compile(r"\w+(?:['\u2019]\w+)*|(\S)\1*")
_BREAKS_WITHOUT_SPACE = ("\u2014", "\u2013", "--", "\u2026", "...", "(", "[")


@dataclass(frozen=True)
class Tokens:
    """Every array has one item for each token."""

    words: list[str]
    starts: NDArray[np.int64]
    boundaries: NDArray[np.int64]
    shapes: NDArray[np.int64]
    buckets: NDArray[np.int64]
    may_begin_edu: NDArray[np.bool_]


class TooLongError(InputError):
    """A text past the parser's limit."""


def require_within_limit(text: str) -> None:
    tokens = sum(1 for _ in islice(_TOKEN.finditer(text), MAX_TOKENS + 1))
    if tokens > MAX_TOKENS or len(text.split(maxsplit=MAX_WORDS)) > MAX_WORDS:
        raise TooLongError(
            f"the text is over the limit of {MAX_WORDS:,} words ({MAX_TOKENS:,} tokens); split it."
        )


def tokenise(
    typed: str, splitter: Splitter = "learned", keep_marks: bool = False, by_line: bool = False
) -> Tokens:
    text = typed if keep_marks else as_read(typed, splitter)
    require_within_limit(text)
    matches = list(_TOKEN.finditer(text))
    if not matches:
        raise InputError("the text is empty.")
    words = [match.group() for match in matches]
    starts = np.array([match.start() for match in matches])
    spaced = np.array([start == 0 or text[start - 1].isspace() for start in starts])
    boundaries = np.full(len(words) + 1, INSIDE)
    for paragraph in sentence_spans(typed, splitter, by_line):
        first_tokens = np.searchsorted(starts, [start for start, _ in paragraph])
        boundaries[first_tokens] = SENTENCE
        boundaries[first_tokens[:1]] = PARAGRAPH
    boundaries[0] = PARAGRAPH
    if splitter != "punkt":
        spaced |= boundaries[:-1] != INSIDE  # as if the space after a stop had been typed
    breaks = np.array([word.startswith(_BREAKS_WITHOUT_SPACE) for word in words])
    return Tokens(
        words=words,
        starts=starts,
        boundaries=boundaries[:-1],
        shapes=np.array([2 * _shape(w) + space for w, space in zip(words, spaced, strict=True)]),
        buckets=np.array([zlib.crc32(w.lower().encode(errors="replace")) for w in words])
        % WORD_BUCKETS,
        may_begin_edu=spaced | breaks | np.roll(breaks, 1),
    )


@lru_cache(2**14)
def _shape(word: str) -> int:
    """The fast parser's encoder is uncased, so case reaches it only here."""
    tests = word.islower(), word.istitle(), word.isupper(), word.isdigit(), word[0].isalnum()
    return tests.index(True) if any(tests) else len(tests)
