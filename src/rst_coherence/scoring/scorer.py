"""Rating new texts from Python."""

import math
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from rst_coherence.compute.devices import Device, resolve_device
from rst_coherence.errors import InputError
from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring.score import Rater, Score
from rst_coherence.text.reading import USUAL_READING, Markup, Paragraphs, Reading

GENERAL = "general"
_JUDGE = "llm:"


def open_rater(
    model: str | PathLike[str], trust_code: bool = False, device: Device = "cpu"
) -> Rater:
    """A user's own export in a folder named general still comes before the shipped scorer."""
    if isinstance(model, str) and model.startswith(_JUDGE):
        from rst_coherence.scoring.judge import JudgeRater

        return JudgeRater(model.removeprefix(_JUDGE))
    path, found = Path(model), resolve_device(device)
    is_shipped = model == GENERAL and not (path / "model.json").exists()
    if is_shipped or (path.is_file() and path.suffix == ".safetensors"):
        from rst_coherence.scoring.general import GeneralRater

        return GeneralRater(None if is_shipped else path, found)
    from rst_coherence.scoring.exported import ExportedRater

    return ExportedRater(path, trust_code, found)


def plain_scores(
    rater: Rater, texts: Sequence[str], reading: Reading = USUAL_READING
) -> list[float]:
    """NaN for a text that cannot be scored."""
    results = rater.rate(texts, reading)
    return [math.nan if isinstance(result, Failure) else result.score for result in results]


class Scorer:
    """The shipped scorer, "general", or an exported model's folder."""

    def __init__(
        self,
        folder: str | PathLike[str] = "model",
        *,
        paragraphs: Paragraphs | None = None,
        markup: Markup | None = None,
        trust_code: bool = False,
        device: Device = "cpu",
    ) -> None:
        self._reading = Reading(paragraphs, markup)
        self._rater = open_rater(folder, trust_code, device)

    def score(self, text: str) -> Score:
        return self.score_all([text])[0]

    def score_all(self, texts: Iterable[str]) -> list[Score]:
        """For a list, a pandas column or any other collection of strings."""
        if isinstance(texts, str) or hasattr(texts, "columns"):
            raise InputError(
                "score_all takes a list of texts, or one column of a table. For one text, "
                "call score."
            )
        texts, scores = list(texts), []
        for number, text in enumerate(texts, 1):
            if not isinstance(text, str):  # pandas gives NaN for an empty cell
                raise InputError(f"Text {number} is {type(text).__name__}, not a string.")
        for number, score in enumerate(self._rater.rate(texts, self._reading), 1):
            if isinstance(score, Failure):
                raise InputError(f"Text {number} cannot be scored: {score.detail or score.reason}")
            scores.append(score)
        return scores
