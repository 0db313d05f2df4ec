"""Paragraphs, sentences and words. Spans are (start, end) character offsets."""

import re
from functools import cache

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
    """Treebank-style tokens, punctuation included."""
    return list(_WORDS.tokenize(sentence.translate(_TREEBANK_QUOTES)))
