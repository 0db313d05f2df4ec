"""One spelling for a text, whatever its letter case, spacing and line wrapping.

Those give away which program or corpus a text came from, and a scorer must not learn to use them.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

_REPLACEMENTS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\w-)[^\S\n]*+\n\s*+", ""),  # wrapped at a hyphen
        (r"\s+", " "),
        (r"``|''|[\u201c\u201d]", '"'),
        (r"[`\u2018\u2019]", "'"),
        (r"-lrb-", "("),
        (r"-rrb-", ")"),
        (r" ?(?:--+|\u2014) ?", " - "),
        (r" (?=[.,;:!?%)\]])", ""),
        (r"(?<=[(\[$\u00a3\u20ac]) ", ""),
        (r" (?=n't\b|'(?:s|re|ve|ll|d|m)\b)", ""),
    )
]
_QUOTE = re.compile(r'( ?)"( ?)')
_WORD = re.compile(r"(?<![\w'])[^\W\d_]{1,30}(?!\w)")
_CAPITAL_HANDICAP = 4  # the vocabulary comes from news, where "Beach" is commoner than "beach"
_FIRST_LETTER = re.compile(r"\w")


class Speller:
    """Capitals are dropped, then restored as a tokenizer's vocabulary suggests."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._usual = lru_cache(2**16)(self._usual_case)

    def __call__(self, sentences: Iterable[str]) -> list[str]:
        is_open = False

        def quote(mark: re.Match[str]) -> str:
            nonlocal is_open
            space_before = bool(mark[1]) or mark.start() == 0
            space_after = bool(mark[2]) or mark.end() == len(mark.string)
            is_open = not is_open if space_before == space_after else space_before
            return f'{mark[1]}"' if is_open else f'"{mark[2]}'

        spelled = []
        for sentence in sentences:
            plain = unicodedata.normalize(
                "NFKC", sentence.encode(errors="replace").decode()
            ).lower()
            for pattern, replacement in _REPLACEMENTS:
                plain = pattern.sub(replacement, plain)
            plain = _WORD.sub(lambda word: self._usual(word[0]), _QUOTE.sub(quote, plain.strip()))
            spelled.append(_FIRST_LETTER.sub(lambda letter: letter[0].upper(), plain, 1))
        return spelled

    def _usual_case(self, word: str) -> str:
        """The form with the fewest pieces. Among whole words, a lower id is a commoner one."""

        def rarity(form: str) -> tuple[int, int]:
            ids = self._tokenizer.encode(f" {form}", add_special_tokens=False).ids
            handicap = 1 if form == word else _CAPITAL_HANDICAP
            return len(ids), handicap * ids[0] if len(ids) == 1 else 0

        if word == "i":
            return "I"
        return min((word, word.capitalize(), word.upper()), key=rarity)
