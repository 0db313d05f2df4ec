"""Treebank-style words, as the paper's models read them."""

import re

from nltk.tokenize import NLTKWordTokenizer

from rst_coherence.text.lines import STRAIGHT_QUOTES

_TOKENIZER = NLTKWordTokenizer()
_SIMPLE_SENTENCE = re.compile(r"[A-Za-z]+(?:,? [A-Za-z]+)*[,.]? ?")
_SIMPLE_TOKEN = re.compile(r"[A-Za-z]+|[,.]")
_TWO_IN_ONE = re.compile("cannot|gimme|gonna|gotta|lemme|wanna", re.I)


def words(sentence: str) -> list[str]:
    """Punctuation included. The tokeniser is slow, so it is spared what needs none of its rules."""
    if _SIMPLE_SENTENCE.fullmatch(sentence) and not _TWO_IN_ONE.search(sentence):
        return _SIMPLE_TOKEN.findall(sentence)
    return list(_TOKENIZER.tokenize(sentence.translate(STRAIGHT_QUOTES)))
