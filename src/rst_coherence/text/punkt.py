"""The `punkt` splitter. Models of format 1 were trained with it, so it must never change."""

from functools import cache

from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

from rst_coherence.text.lines import STRAIGHT_QUOTES, Span

_ABBREVIATIONS = (
    "mr mrs ms dr prof sr jr st gen gov sen rep rev lt col capt sgt hon messrs mt inc corp co ltd "
    "dept univ vs etc e.g i.e cf al fig vol pp approx a.m p.m u.s u.k u.n u.s.a d.c ph.d "
    "jan feb aug sep sept oct nov dec"
)


def split_paragraph(paragraph: str) -> list[Span]:
    return list(_tokenizer().span_tokenize(paragraph.translate(STRAIGHT_QUOTES)))


@cache
def _tokenizer() -> PunktSentenceTokenizer:
    # Untrained Punkt with our own abbreviations needs no data download.
    parameters = PunktParameters()
    parameters.abbrev_types = set(_ABBREVIATIONS.split())
    return PunktSentenceTokenizer(parameters)
