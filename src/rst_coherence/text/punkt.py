"""The `punkt` splitter. Models of format 1 were trained with it, so it must never change."""

from functools import cache

from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

from rst_coherence.text.lines import STRAIGHT_QUOTES, Span
from rst_coherence.text.word_lists import word_list


def split_paragraph(paragraph: str) -> list[Span]:
    return list(_tokenizer().span_tokenize(paragraph.translate(STRAIGHT_QUOTES)))


@cache
def _tokenizer() -> PunktSentenceTokenizer:
    # Untrained Punkt with our own abbreviations needs no data download.
    parameters = PunktParameters()
    parameters.abbrev_types = set(word_list("punkt_abbreviations"))
    return PunktSentenceTokenizer(parameters)
