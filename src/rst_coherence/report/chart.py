"""The opening chart: each model's figure and interval on one axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.results import Study
from rst_coherence.report.answer import against_best, outcome
from rst_coherence.report.wording import best_first, bracketed, number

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
    figure: str
    interval: str
    verdict: str
    kind: str
    mean: float
    ends: tuple[float, float]


@dataclass(frozen=True)
class Chart:
    bars: Sequence[Bar]

    @property
    def ticks(self) -> list[float]:
        """Round numbers, from below every interval to above."""
        ends = [end for bar in self.bars for end in bar.ends]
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
        for name, result in best_first(study, metric)
    ]
    results += [(reference, "reference") for reference in study.references.values()]
    return Chart(
        [
            Bar(
                title=result.title,
                figure=number(cell.mean, metric),
                interval=bracketed(cell.interval, metric),
                verdict=_VERDICTS[kind] if tests or kind != "best" else "",
                kind=kind,
                mean=cell.mean,
                ends=cell.interval,
            )
            for result, kind in results
            if (cell := result.cell(metric.name))
        ]
    )
