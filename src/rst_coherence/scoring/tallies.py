"""Rating a table's texts, each only once, and counting the scorer's warnings."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike

from rich.console import Console
from rich.progress import track

from rst_coherence.compute.devices import Device
from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring.cache import CachedRater
from rst_coherence.scoring.score import Score
from rst_coherence.scoring.scorer import open_rater
from rst_coherence.text.reading import Reading

_TEXTS_PER_BATCH = 32
_QUOTATION = re.compile(r"""(?<!\w)(['"]).*\1(?!\w)""")


@dataclass(frozen=True)
class ScoringChoices:
    reading: Reading
    device: Device = "cpu"
    trust_code: bool = False


class TableScorer:
    def __init__(self, model: str | PathLike[str], choices: ScoringChoices) -> None:
        rater = open_rater(model, choices.trust_code, choices.device)
        self.note, self.training_note = rater.note, rater.training_note
        self.signature = rater.signature(choices.reading)
        # A rater that names faults lists their kinds, so that finding none is not silence.
        self.fault_kinds: tuple[str, ...] = getattr(rater, "fault_kinds", ())
        self._rater, self._reading = CachedRater(rater), choices.reading

    def rate(self, texts: Iterable[str]) -> list[Score | Failure]:
        texts, console = list(texts), Console(stderr=True)
        distinct, found = list(dict.fromkeys(texts)), dict[str, Score | Failure]()
        starts = range(0, len(distinct), _TEXTS_PER_BATCH)
        for start in track(
            starts, "Scoring", console=console, transient=True, disable=not console.is_terminal
        ):
            batch = distinct[start : start + _TEXTS_PER_BATCH]
            found.update(zip(batch, self._rater.rate(batch, self._reading), strict=True))
        return [found[text] for text in texts]


def count_warnings(scores: Iterable[Score]) -> dict[str, int]:
    """How many texts have each. Those that differ only in what they quote count as the first."""
    alike = defaultdict(list)
    for score in scores:
        for kind, warning in {_QUOTATION.sub("", w): w for w in score.warnings}.items():
            alike[kind].append(warning)
    return {warnings[0]: len(warnings) for warnings in alike.values()}
