"""Rating new texts from Python."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from rst_coherence.errors import InputError
from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring.rater import Rater, Score


class Scorer:
    """An exported model, loaded from its folder."""

    def __init__(self, folder: str | PathLike[str] = "model") -> None:
        self._rater = Rater(Path(folder))

    def score(self, text: str) -> Score:
        return self.score_all([text])[0]

    def score_all(self, texts: Iterable[str]) -> list[Score]:
        if isinstance(texts, str):
            raise InputError("score_all takes a list of texts; for one text, call score.")
        texts, documents = list(texts), []
        for number, text in enumerate(texts, 1):
            if not isinstance(text, str):  # pandas gives NaN for an empty cell
                raise InputError(f"Text {number} is {type(text).__name__}, not a string.")
        for number, document in enumerate(self._rater.prepare(texts), 1):
            if isinstance(document, Failure):
                raise InputError(
                    f"Text {number} cannot be scored: {document.detail or document.reason}"
                )
            documents.append(document)
        return self._rater.rate(documents)
