"""Texts that no scorer here can judge."""

import re

from rst_coherence.text.word_lists import word_list

_WORD = re.compile(r"[^\W\d_]+(?:['\u2019][^\W\d_]+)*")
_MIN_WORDS = 10
_ENGLISH, _FOREIGN = word_list("english"), word_list("foreign")


def cautions(text: str, sentences: int) -> tuple[str, ...]:
    words = [word.lower() for word in _WORD.findall(text)]
    letters = "".join(words)
    english = sum(word in _ENGLISH for word in words)
    foreign = sum(word in _FOREIGN for word in words)
    is_latin = sum(letter < "\u0250" for letter in letters) >= 0.7 * len(letters)
    found = []
    if len(words) < _MIN_WORDS and is_latin:
        found.append("The text has hardly any words, so its score means little.")
    if sentences < 2:
        found.append("The text is a single sentence, and coherence lies between sentences.")
    lacks_english = len(words) >= 2 * _MIN_WORDS and english < 0.04 * len(words)
    if not is_latin or lacks_english or foreign > max(english, 1):
        found.append("The text does not look like English, so its score means little.")
    return tuple(found)
