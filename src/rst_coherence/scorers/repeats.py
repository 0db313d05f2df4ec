"""What a text says again, word for word."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

_TRIPLE_REACH = 100  # words
_COPY_WORDS = 6


def ends_a_repeat(
    items: Sequence[Hashable], length: int, reach: float = np.inf
) -> NDArray[np.bool_]:
    """For each item, whether the run of `length` that it ends also ended within `reach` before."""
    last_seen: dict[tuple[Hashable, ...], int] = {}
    found = np.zeros(len(items), bool)
    for at in range(length - 1, len(items)):
        run = tuple(items[at - length + 1 : at + 1])
        found[at] = run in last_seen and at - last_seen[run] <= reach
        last_seen[run] = at
    return found


def repetition(text: str) -> float:
    """The share of word triples that were used a little earlier."""
    words = _words(text)
    return float(ends_a_repeat(words, 3, _TRIPLE_REACH).sum() / max(len(words) - 2, 1))


def copied_shares(sentences: Sequence[str]) -> NDArray[np.float64]:
    """For each sentence, the share of its words that lie in a long run copied from earlier."""
    words = [_words(sentence) for sentence in sentences]
    ends = ends_a_repeat([word for sentence in words for word in sentence], _COPY_WORDS)
    is_copied = np.zeros(len(ends))
    for end in np.flatnonzero(ends):
        is_copied[end - _COPY_WORDS + 1 : end + 1] = 1
    parts = np.split(is_copied, np.cumsum([len(sentence) for sentence in words])[:-1])
    return np.array([part.sum() / max(len(part), 1) for part in parts])


def copied_sentences(sentences: Sequence[str]) -> dict[int, int]:
    """For each long sentence that was said before, the index of its first saying."""
    firsts: dict[tuple[str, ...], int] = {}
    copies = {}
    for at, words in enumerate(map(_words, sentences)):
        first = firsts.setdefault(tuple(words), at)
        if first != at and len(words) >= _COPY_WORDS:
            copies[at] = first
    return copies


def _words(text: str) -> list[str]:
    return [word for word in (w.strip("\"'.,;:!?()") for w in text.lower().split()) if word]
