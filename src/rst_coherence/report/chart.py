"""The opening chart: each model's figure and interval on one axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rst_coherence.evaluation.metrics import METRICS, Metric
from rst_coherence.evaluation.results import Estimate, Study
from rst_coherence.report.answer import against_best
from rst_coherence.report.wording import best_first, outcome

_MOST_STEPS = 6
_VERDICTS = {
    "best": "highest",
    "level": "level",
    "uncorrected": "behind, but not after correction",
    "significant": "behind",
    "untested": "one seed: no verdict",
    "reference": "a reference",
}


@dataclass(frozen=True)
class Bar:
    """`kind` is its class in page.css."""

    title: str
    estimate: Estimate
    kind: str
    verdict: str


@dataclass(frozen=True)
class Chart:
    metric: Metric
    bars: Sequence[Bar]

    @property
    def ticks(self) -> list[float]:
        """Round numbers, from below every interval to above."""
        ends = [end for bar in self.bars for end in bar.estimate.interval]
        low, high = min(ends), max(ends)
        least = (high - low) / _MOST_STEPS or 1
        power = 10 ** math.floor(math.log10(least))
        step = next(power * size for size in (1, 2, 5, 10) if power * size >= least)
        first = math.floor(low / step)
        return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]

    def place(self, value: float) -> float:
        """In percent of the axis."""
        low, *_, high = self.ticks
        return round(100 * (value - low) / (high - low), 2)


def standings(study: Study) -> Chart:
    metric, tests = METRICS[study.lead], against_best(study)
    results = [
        (result, outcome(tests[name]) if name in tests else "best")
        for name, result in best_first(study).items()
    ]
    results += [(reference, "reference") for reference in study.references.values()]
    bars = [
        Bar(result.title, cell, kind, _VERDICTS[kind] if tests or kind != "best" else "")
        for result, kind in results
        if (cell := result.cell(metric.name))
    ]
    return Chart(metric, bars)
