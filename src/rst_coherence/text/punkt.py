"""The `punkt` splitter. Models of format 1 were trained with it, so it must never change."""

from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

from rst_coherence.text.lines import STRAIGHT_QUOTES, Span
from rst_coherence.text.word_lists import word_list

# Untrained Punkt with our own abbreviations needs no data download.
_PARAMETERS = PunktParameters()
_PARAMETERS.abbrev_types = set(word_list("punkt_abbreviations"))
_TOKENIZER = PunktSentenceTokenizer(_PARAMETERS)


def split_paragraph(paragraph: str) -> list[Span]:
    return list(_TOKENIZER.span_tokenize(paragraph.translate(STRAIGHT_QUOTES)))
