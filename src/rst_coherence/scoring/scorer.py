"""Rating new texts from Python."""

import math
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path

from rst_coherence.compute.devices import Device, resolve_device
from rst_coherence.errors import InputError
from rst_coherence.parsers.interface import Failure
from rst_coherence.scorers.files import read_header
from rst_coherence.scoring.cache import CachedRater
from rst_coherence.scoring.score import Rater, Score
from rst_coherence.text.reading import Markup, Paragraphs, Reading

GENERAL = "general"
_JUDGE = "llm:"
SHIPPED = {GENERAL: 2, "general-1": 1, "general-2": 2}  # the version of each one's file


def open_rater(
    model: str | PathLike[str], trust_code: bool = False, device: Device = "cpu"
) -> Rater:
    """A user's own export in a folder with a shipped scorer's name still comes first."""
    if isinstance(model, str) and model.startswith(_JUDGE):
        from rst_coherence.scoring.judge import JudgeRater

        return JudgeRater(model.removeprefix(_JUDGE))
    path, found = Path(model), resolve_device(device)
    if model in SHIPPED and not (path / "model.json").exists():
        return _shipped_rater(SHIPPED[str(model)])(device=found)
    if path.is_file() and path.suffix == ".safetensors":
        return _shipped_rater(read_header(path)["version"])(path, found)
    from rst_coherence.scoring.exported import ExportedRater

    return ExportedRater(path, trust_code, found)


def open_cached_rater(model: str | Path, trust_code: bool, device: Device) -> CachedRater:
    return CachedRater(open_rater(model, trust_code, device))


def _shipped_rater(version: int) -> Callable[..., Rater]:
    if version == 1:
        from rst_coherence.scoring.general_1 import General1

        return General1
    from rst_coherence.scoring.general_2 import General2

    return General2


def plain_scores(results: Iterable[Score | Failure]) -> list[float]:
    """NaN for a text that could not be scored."""
    return [math.nan if isinstance(result, Failure) else result.score for result in results]


class Scorer:
    """A shipped scorer ("general", "general-1" or "general-2"), or an exported model's folder."""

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
