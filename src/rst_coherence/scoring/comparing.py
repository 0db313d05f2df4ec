"""Scoring what several systems wrote, and summing up each system."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.stats import spearmanr

from rst_coherence.corpus.entries import Problems
from rst_coherence.errors import InputError
from rst_coherence.evaluation import generators
from rst_coherence.evaluation.generators import SystemTest
from rst_coherence.evaluation.outputs import Output, Outputs
from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring.score import Score, SentenceFit
from rst_coherence.scoring.tallies import TableScorer, count_warnings

_WORST_TEXTS = 3
_SAME_LENGTH = 0.05  # mean lengths within this share of each other give no order
_FAVOURS_SHORT = 0.01  # the p at which a scorer is taken to


@dataclass(frozen=True)
class Rated:
    """`rating` is None for a score that came from a column."""

    output: Output
    score: float
    rating: Score | None = None

    @property
    def words(self) -> int:
        return len(self.output.text.split())

    @property
    def faulty(self) -> list[SentenceFit]:
        sentences = self.rating.sentences if self.rating else None
        return [sentence for sentence in sentences or () if sentence.faults]


@dataclass(frozen=True)
class SystemResult:
    """`faults` is the share of its texts with each kind, and None if the scorer names none.

    `warnings` counts the texts with each, and `unscored` those that were left out.
    """

    mean: float
    interval: tuple[float, float]
    texts: int
    prompts: int
    unscored: int
    mean_words: float | None
    faults: dict[str, float] | None
    warnings: dict[str, int]


@dataclass(frozen=True)
class Compared:
    """Systems come best first. `errors` name the texts that could not be scored."""

    scorer: str
    signature: str | None
    paired_by: str | None
    systems: dict[str, SystemResult]
    comparisons: list[SystemTest]
    length_gives_order: bool
    worst: dict[str, list[Rated]]
    errors: list[str]
    scorer_note: str | None


def compare_outputs(outputs: Outputs, name: str, scorer: TableScorer | None) -> Compared:
    """With no `scorer`, the outputs' own scores are compared."""
    written = Counter(output.system for output in outputs.texts)
    _require_two_prompts(outputs.texts, written, Problems())  # before anything is scored
    rated, failures = _rate(outputs.texts, scorer)
    _require_two_prompts([item.output for item in rated], written, failures)
    by_system = defaultdict(list)
    for item in rated:
        by_system[item.output.system].append(item)
    scores = {
        system: generators.by_prompt((item.output.prompt, item.score) for item in items)
        for system, items in by_system.items()
    }
    scores = {system: scores[system] for system in generators.best_first(scores)}
    seen = [fault.kind for item in rated for sentence in item.faulty for fault in sentence.faults]
    kinds = list(dict.fromkeys([*(scorer.fault_kinds if scorer else ()), *seen]))
    low, high = rated[0].rating.scale if rated[0].rating else (-np.inf, np.inf)
    systems = {}
    for system, (mean, interval) in generators.mean_intervals(scores).items():
        items = by_system[system]
        systems[system] = SystemResult(
            mean=mean,
            interval=(max(interval[0], min(low, mean)), min(interval[1], max(high, mean))),
            texts=len(items),
            prompts=len(scores[system]),
            unscored=written[system] - len(items),
            mean_words=fmean(item.words for item in items) or None,
            faults=_fault_shares(items, kinds) if kinds else None,
            warnings=count_warnings(item.rating for item in items if item.rating),
        )
    return Compared(
        scorer=name,
        signature=scorer.signature if scorer else None,
        paired_by=outputs.paired_by,
        systems=systems,
        comparisons=generators.compare_pairs(scores),
        length_gives_order=_length_gives_order([by_system[system] for system in systems]),
        worst={s: sorted(by_system[s], key=lambda i: i.score)[:_WORST_TEXTS] for s in systems},
        errors=failures.messages,
        scorer_note=scorer.note if scorer else None,
    )


def _rate(outputs: Sequence[Output], scorer: TableScorer | None) -> tuple[list[Rated], Problems]:
    rated, failures = [], Problems()
    if scorer is None:
        return [Rated(o, o.given) for o in outputs if o.given is not None], failures
    for output, result in zip(outputs, scorer.rate(o.text for o in outputs), strict=True):
        if isinstance(result, Failure):
            failures.add(output.place, result.detail or result.reason)
        else:
            rated.append(Rated(output, result.score, result))
    return rated, failures


def _require_two_prompts(
    outputs: Sequence[Output], systems: Counter[str], failures: Problems
) -> None:
    prompts = Counter(system for system, _ in {(o.system, o.prompt) for o in outputs})
    if few := [system for system in systems if prompts[system] < 2]:
        place = next((f" ({o.place})" for o in outputs if o.system == few[0]), "")
        cause = "could be scored" if failures.messages else "are there; check its name"
        message = f"The system {few[0]}{place} needs texts for two prompts, and fewer {cause}."
        raise InputError("\n".join([*failures.summary(), message]))


def _fault_shares(items: Sequence[Rated], kinds: Sequence[str]) -> dict[str, float]:
    found = [{fault.kind for s in item.faulty for fault in s.faults} for item in items]
    return {kind: fmean(kind in its_own for its_own in found) for kind in kinds}


def _length_gives_order(best_first: Sequence[Sequence[Rated]]) -> bool:
    """Longest first; or shortest first, if the scorer favours each system's shorter texts."""
    words = [np.array([item.words for item in items]) for items in best_first]
    means = np.array([counts.mean() for counts in words])
    if not means.all() or np.ptp(means) <= _SAME_LENGTH * means.max():
        return False
    if (np.diff(means) < 0).all():
        return True
    scores = [np.array([item.score for item in items]) for items in best_first]
    within = [np.concatenate([v - np.median(v) for v in values]) for values in (words, scores)]
    if not (np.diff(means) > 0).all() or not all(map(np.any, within)):
        return False
    return bool(spearmanr(*within, alternative="less").pvalue < _FAVOURS_SHORT)
