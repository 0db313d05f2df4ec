"""Treebank-style words, as the paper's models read them."""

import re
from functools import lru_cache

from nltk.tokenize import NLTKWordTokenizer

from rst_coherence.text.lines import STRAIGHT_QUOTES

_WORDS = NLTKWordTokenizer()
_PLAIN_WORD = r"(?!(?i:cannot|gimme|gonna|gotta|lemme|wanna))[A-Za-z]+"
_PLAIN_RUN = re.compile(rf"(?<!\S){_PLAIN_WORD}(?: {_PLAIN_WORD})*(?=,? |[,.] ?\Z|\Z)")
_RUN = "\u01c2"  # a letter that English has no use for


def words(sentence: str) -> list[str]:
    """Treebank-style tokens, punctuation included.

    The tokeniser is slow, and leaves plain words alone. So each run of them is shown to it as one
    letter, and what remains has usually been met before.
    """
    plain = sentence.translate(STRAIGHT_QUOTES)
    if _RUN in plain:
        return list(_WORDS.tokenize(plain))
    runs = iter(_PLAIN_RUN.findall(plain))
    tokens = _tokenise(_PLAIN_RUN.sub(_RUN, plain))
    return [word for t in tokens for word in (next(runs).split() if t == _RUN else [t])]


@lru_cache(2**14)
def _tokenise(outline: str) -> tuple[str, ...]:
    return tuple(_WORDS.tokenize(outline))
