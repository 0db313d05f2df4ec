"""What the shipped scorers share: reading a text's sentences, warnings and the signature."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rst_coherence.corpus.settings import MAX_TEXT_CHARACTERS
from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring.cautions import cautions
from rst_coherence.scoring.score import TOO_LONG, Score
from rst_coherence.storage.files import file_sha256
from rst_coherence.text.blocks import Prose, Sentence, read_prose
from rst_coherence.text.reading import USUAL_READING, Reading


class ShippedRater(ABC):
    """A shipped scorer, or a file of its kind from `train-scorer`."""

    name: str
    note: str | None = None
    training_note: str
    text_column: str = "text"
    id_column: str | None = "id"

    def __init__(self, path: Path, device: str, precision: str) -> None:
        self._hash, self._device = file_sha256(path)[:12], device
        self._precision = precision if device == "cpu" else f"float32-{device}"

    def signature(self, reading: Reading = USUAL_READING) -> str:
        return f"{self.name}|weights:{self._hash}|{reading.signature}|{self._precision}"

    def rate(self, texts: Sequence[str], reading: Reading = USUAL_READING) -> list[Score | Failure]:
        found = [_prose(text, reading) for text in texts]
        sentences = [prose.sentences for prose in found if isinstance(prose, Prose)]
        scores = iter(self.rate_sentences(sentences) if sentences else ())
        signature = self.signature(reading)
        return [
            replace(next(scores), warnings=_warnings(prose), signature=signature)
            if isinstance(prose, Prose)
            else prose
            for prose in found
        ]

    @abstractmethod
    def rate_sentences(self, texts: Sequence[Sequence[Sentence]]) -> list[Score]: ...


def _prose(text: str, reading: Reading) -> Prose | Failure:
    if len(text) > MAX_TEXT_CHARACTERS:
        return TOO_LONG
    prose = read_prose(text, reading)
    return prose if prose.sentences else Failure("empty text", prose.why_empty)


def _warnings(prose: Prose) -> tuple[str, ...]:
    words = [sentence.words for sentence in prose.sentences]
    return (*cautions(" ".join(words), len(words)), *prose.warnings)
