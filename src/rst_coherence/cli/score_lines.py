"""A score as a line of text or of JSON, and its faults as a linter prints them."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from rst_coherence.cli.named_texts import NamedText
from rst_coherence.corpus.document import LABEL_NAMES
from rst_coherence.errors import printable
from rst_coherence.scoring.score import Score, SentenceFit, in_words
from rst_coherence.text.formats.choose import is_document

_QUOTED_WORDS = 5


def as_json(text: NamedText, score: Score) -> str:
    """A document's text comes with it, since the offsets point into that and not the file."""
    given = {key: value for key, value in asdict(score).items() if value is not None}
    read = {"text": text.text} if is_document(text.path) else {}
    return json.dumps({"id": text.name, **given, "file": str(text.path), **read})


def as_line(text: NamedText, score: Score) -> str:
    shares = " ".join(f"{share:.2f}" for share in score.probabilities)
    label = f"{score.label} {LABEL_NAMES[score.label - 1]}"
    return f"{text.shown_name}\t{label}\t{shares}\t{in_words(score)}"


def fault_lines(text: NamedText, score: Score) -> Iterator[str]:
    sentences = score.sentences or ()
    for sentence in sentences:
        for fault in sentence.faults:
            line = f"{_place(text, sentence)}: {fault.kind}: {fault.message}"
            if fault.related is not None:
                line += f" See {_in_words(text, sentences[fault.related].start)}."
            yield printable(line)


def _place(text: NamedText, sentence: SentenceFit) -> str:
    if is_document(text.path):  # it has no lines, but its words can be searched for
        opening = " ".join(text.text[sentence.start : sentence.end].split()[:_QUOTED_WORDS])
        return f'{text.path}, {_in_words(text, sentence.start)}, "{opening}..."'
    line, column = _line_and_column(text, sentence.start)
    row = f"[{text.row}]" if text.row else ""
    return f"{text.path}{row}:{line}:{column}"


def _in_words(text: NamedText, offset: int) -> str:
    if not is_document(text.path):
        return "line {}, column {}".format(*_line_and_column(text, offset))
    has_pages = text.path.suffix.lower() == ".pdf" and not text.line  # --lines counts paragraphs
    unit, separator = ("page", "\f") if has_pages else ("paragraph", "\n\n")
    return f"{unit} {(text.line or 1) + text.text.count(separator, 0, offset)}"


def _line_and_column(text: NamedText, offset: int) -> tuple[int, int]:
    line = (text.line or 1) + text.text.count("\n", 0, offset)
    return line, offset - text.text.rfind("\n", 0, offset)
