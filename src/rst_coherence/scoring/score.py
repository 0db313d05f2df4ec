"""What a scorer says of a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Protocol

from rst_coherence.corpus.document import LABEL_NAMES
from rst_coherence.corpus.settings import MAX_TEXT_CHARACTERS
from rst_coherence.parsers.interface import Failure
from rst_coherence.scorers.faults import Fault as Fault
from rst_coherence.scoring.gauge import gauge_html
from rst_coherence.text.reading import USUAL_READING, Reading

TOO_LONG = Failure("too long", f"the text is over {MAX_TEXT_CHARACTERS:,} characters; split it.")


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

    `score` is on `scale`, and higher is better. The shipped scorers also give `sentences`,
    `boundaries`, and `percentile`: the share of their rated texts that they score lower.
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
    boundaries: tuple[float, ...] | None = None  # the scores at which neutral and coherent begin

    @property
    def expected(self) -> float:
        """The mean class, from 1 to 3."""
        return sum(label * share for label, share in enumerate(self.probabilities, 1))

    def _repr_html_(self) -> str:
        return score_html(self)


def in_words(score: Score) -> str:
    low, high = score.scale
    text = f"{score.score:.2f} on a scale of {low:g} to {high:g}"
    if score.percentile is None:
        return text
    return f"{text}, higher than {min(score.percentile, 99):.0f}% of the rated texts"


def score_html(score: Score) -> str:
    heading = f"<p><b>{LABEL_NAMES[score.label - 1].capitalize()}</b>: {in_words(score)}.</p>"
    warnings = "".join(f"<p><b>Warning:</b> {escape(warning)}</p>" for warning in score.warnings)
    return heading + gauge_html(score.score, score.scale, score.boundaries) + warnings


class Rater(Protocol):
    """A shipped scorer, an exported model or a language model."""

    note: str | None  # what anyone who uses it must be told
    training_note: str  # what it was trained and chosen on, for anyone who measures it
    text_column: str
    id_column: str | None

    def signature(self, reading: Reading = USUAL_READING) -> str:
        """That of the scores which `rate` would give. Asking loads no network."""

    def rate(self, texts: Sequence[str], reading: Reading = USUAL_READING) -> list[Score | Failure]:
        """`reading` overrides how the model's own corpus was read."""
