"""Paragraphs, sentences and words. Spans are (start, end) character offsets."""

import re
from functools import cache, lru_cache

from nltk.tokenize import NLTKWordTokenizer
from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

Span = tuple[int, int]

_PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_ABBREVIATIONS = (
    "mr mrs ms dr prof sr jr st gen gov sen rep rev lt col capt sgt hon messrs mt inc corp co ltd "
    "dept univ vs etc e.g i.e cf al fig vol pp approx a.m p.m u.s u.k u.n u.s.a d.c ph.d "
    "jan feb aug sep sept oct nov dec"
)
_TREEBANK_QUOTES = str.maketrans({"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"'})
_WORDS = NLTKWordTokenizer()
_PLAIN_WORD = r"(?!(?i:cannot|gimme|gonna|gotta|lemme|wanna))[A-Za-z]+"
_PLAIN_RUN = re.compile(rf"(?<!\S){_PLAIN_WORD}(?: {_PLAIN_WORD})*(?=,? |[,.] ?\Z|\Z)")
_RUN = "\u01c2"  # a letter that English has no use for


@cache
def _sentence_splitter() -> PunktSentenceTokenizer:
    # Untrained Punkt with our own abbreviations needs no data download.
    parameters = PunktParameters()
    parameters.abbrev_types = set(_ABBREVIATIONS.split())
    return PunktSentenceTokenizer(parameters)


def paragraph_spans(text: str) -> list[Span]:
    """Blocks separated by blank lines, without the white space around them."""
    return [(m.start(), m.start() + len(m.group().rstrip())) for m in _PARAGRAPH.finditer(text)]


def sentence_spans(text: str) -> list[list[Span]]:
    """The sentences of each paragraph."""
    plain = text.translate(_TREEBANK_QUOTES)
    return [
        [(start + a, start + b) for a, b in _sentence_splitter().span_tokenize(plain[start:end])]
        for start, end in paragraph_spans(text)
    ]


def words(sentence: str) -> list[str]:
    """Treebank-style tokens, punctuation included.

    The tokeniser is slow, and leaves plain words alone. So each run of them is shown to it as one
    letter, and what remains has usually been met before.
    """
    plain = sentence.translate(_TREEBANK_QUOTES)
    if _RUN in plain:
        return list(_WORDS.tokenize(plain))
    runs = iter(_PLAIN_RUN.findall(plain))
    tokens = _tokenise(_PLAIN_RUN.sub(_RUN, plain))
    return [word for t in tokens for word in (next(runs).split() if t == _RUN else [t])]


@lru_cache(2**14)
def _tokenise(outline: str) -> tuple[str, ...]:
    return tuple(_WORDS.tokenize(outline))
