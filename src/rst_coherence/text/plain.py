"""A text's prose as plain text, for the parser and for a study's models."""

from rst_coherence.text.blocks import Prose, Sentence
from rst_coherence.text.structure import as_read, sentence_spans
from rst_coherence.text.traced import Traced, joined


def is_plain(text: str, prose: Prose, by_line: bool = False) -> bool:
    """Whether the splitter alone finds the same sentences, word for word."""
    visible = as_read(text, "learned")
    spans = [span for spans in sentence_spans(text, by_line=by_line) for span in spans]
    return [visible[a:b].split() for a, b in spans] == [s.words.split() for s in prose.sentences]


def as_plain(text: str, prose: Prose, by_line: bool = False) -> str:
    return text if is_plain(text, prose, by_line) else plain_text(prose).text


def plain_text(prose: Prose) -> Traced:
    """The prose's words, laid out so that the splitter finds its sentences again."""
    paragraphs: list[list[Sentence]] = []
    for sentence in prose.sentences:
        if sentence.opens_paragraph:
            paragraphs.append([])
        paragraphs[-1].append(sentence)
    return joined([_paragraph(sentences) for sentences in paragraphs], "\n\n")


def _paragraph(sentences: list[Sentence]) -> Traced:
    parts = [sentence.traced.on_one_line() for sentence in sentences]
    for separator in (" ", "\n"):
        paragraph = joined(parts, separator)
        found = [paragraph.text[a:b] for spans in sentence_spans(paragraph.text) for a, b in spans]
        if found == [part.text for part in parts]:
            return paragraph
    return joined(parts, "\n\n")
