"""Whether the hyphen at a line's end broke a word, or belongs to it."""

import re
from collections import Counter
from functools import cache

from rst_coherence.text.traced import Traced
from rst_coherence.text.word_lists import word_list

_WORD = re.compile(r"[^\W\d_]++(?:-[^\W\d_]++)*+")
# A space follows the hyphen where the lines were run together after they were broken.
_BREAK = re.compile(
    r"(?<!\w)(?P<left>\w++)(?P<hyphen>[-\u2010\xad\xac])(?P<gap>[^\S\n]*+\n[^\S\n]*+| )"
    r"(?=(?P<right>\w++)(?P<more>-?))"
)
_PREFIXES = word_list("hyphenated_prefixes")
_ENDINGS = ("s", "es", "d", "ed", "ing", "ly", "er", "ers", "ness", "ment", "al")


class WordMender:
    """The whole text's own spelling counts first, and then a dictionary's."""

    def __init__(self, text: str) -> None:
        breaks = [_halves(found) for found in _BREAK.finditer(text)]
        words = Counter(_WORD.findall(text.lower()) if breaks else [])
        self._spellings = set(words - Counter(half for halves in breaks for half in halves))
        # An editor that only wraps lines breaks no word, so there every hyphen is real.
        self._is_typeset = any(_is_only_whole(left, right) for left, right in breaks)

    def __call__(self, run: Traced) -> Traced:
        edits = []
        for found in _BREAK.finditer(run.text):
            if self._is_broken(found):
                edits.append((found.start("hyphen"), found.end(), ""))
            elif found["gap"] != " " and (found["more"] or found["right"] not in ("and", "or")):
                edits.append((*found.span("gap"), ""))  # but not in "pre- and post-war"
        return run.edited(edits)

    def _is_broken(self, found: re.Match[str]) -> bool:
        left, right = _halves(found)
        whole, hyphenated = left + right, f"{left}-{right}"
        if found["hyphen"] in "\xad\xac":
            return True
        if not whole.isalpha() or (found["right"][0].isupper() and not found["left"].isupper()):
            return False
        if found["gap"] == " ":
            return self._is_typeset and _is_word(whole)
        if (whole in self._spellings) != (hyphenated in self._spellings):
            return whole in self._spellings
        if hyphenated in _dictionary():  # which lists "long-term" and "to-day" in both spellings
            return self._is_typeset and _is_everyday(whole)
        if _is_word(whole):
            return self._is_typeset or left not in _PREFIXES
        is_compound = _is_word(right) and (len(right) > 4 or _is_word(left) or left in _PREFIXES)
        return self._is_typeset and not is_compound


def _halves(found: re.Match[str]) -> tuple[str, str]:
    return found["left"].lower(), found["right"].lower()


def _is_only_whole(left: str, right: str) -> bool:
    are_words = _is_word(right) and (_is_word(left) or left in _PREFIXES)
    return _is_word(left + right) and not are_words and f"{left}-{right}" not in _dictionary()


def _is_word(word: str) -> bool:
    stems = (word.removesuffix(ending) for ending in _ENDINGS)
    known = _dictionary()
    american = word.replace("is", "iz").replace("our", "or")
    return word in known or american in known or any(len(s) > 3 and s in known for s in stems)


def _is_everyday(word: str) -> bool:
    from textblob.en import spelling

    return word in spelling


@cache
def _dictionary() -> frozenset[str]:
    from textblob.en import lexicon  # slow to import, and few texts need it

    # Short names and abbreviations would pass for the halves of a word.
    return frozenset(word.lower() for word in lexicon if word.islower() or len(word) > 5)
