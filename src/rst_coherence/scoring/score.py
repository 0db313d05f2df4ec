"""What a scorer says of a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol

from rst_coherence.corpus.settings import MAX_TEXT_CHARACTERS
from rst_coherence.parsers.interface import Failure
from rst_coherence.text.reading import USUAL_READING, Reading

TOO_LONG = Failure("too long", f"the text is over {MAX_TEXT_CHARACTERS:,} characters; split it.")


@dataclass(frozen=True)
class Fault:
    """`related` is the index of the earlier sentence that this one repeats or conflicts with."""

    kind: str
    chance: float
    message: str
    related: int | None = None


@dataclass(frozen=True)
class SentenceFit:
    """How well `text[start:end]` fits where it stands, from 0 to 1."""

    start: int
    end: int
    fit: float
    faults: tuple[Fault, ...] = ()  # likeliest first


@dataclass(frozen=True)
class Score:
    """`label` is 1 (incoherent), 2 (neutral) or 3 (coherent); `probabilities` is in that order.

    `score` is on `scale`, and higher is better. The shipped scorer also gives `sentences`, and
    `percentile`: the share of rated texts that it scores lower.
    """

    label: int
    probabilities: tuple[float, ...]
    constructed_labels: bool
    score: float = float("nan")
    scale: tuple[float, float] = (1, 3)
    warnings: tuple[str, ...] = ()
    percentile: float | None = None
    sentences: tuple[SentenceFit, ...] | None = None
    signature: str = ""  # what made it, for citing and caching

    @property
    def expected(self) -> float:
        """The mean class, from 1 to 3."""
        return sum(label * share for label, share in enumerate(self.probabilities, 1))

    def _repr_html_(self) -> str:
        # By name, because the drawing imports this module.
        return str(import_module("rst_coherence.scoring.gauge").score_html(self))


class Rater(Protocol):
    """The shipped scorer, or an exported model."""

    note: str | None  # what anyone who uses it must be told
    training_note: str  # what it was trained and chosen on, for anyone who measures it
    text_column: str
    id_column: str | None

    def signature(self, reading: Reading = USUAL_READING) -> str:
        """That of the scores which `rate` would give. Asking loads no network."""

    def rate(self, texts: Sequence[str], reading: Reading = USUAL_READING) -> list[Score | Failure]:
        """`reading` overrides how the model's own corpus was read."""
