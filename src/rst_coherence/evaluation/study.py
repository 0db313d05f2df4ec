"""From rows' answers to their results."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from rst_coherence.evaluation.answers import Answers, Runs
from rst_coherence.evaluation.comparisons import asked_pairs, compare, ranked_pairs
from rst_coherence.evaluation.confusion import by_class, confusions
from rst_coherence.evaluation.intervals import (
    ALPHA,
    AVERAGE,
    Measured,
    Resampler,
    Values,
    p_value,
    seed_margin,
)
from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.ratings import Array, Ratings
from rst_coherence.evaluation.results import ClassResults, Estimate, Inputs, RowResult, Study
from rst_coherence.evaluation.settings import StatisticsSettings

_RARELY = 0.05  # a class predicted less often than this share of its documents is as good as unused


def summarise(
    ratings: Ratings,
    runs: Mapping[str, Runs],
    settings: StatisticsSettings,
    inputs: Inputs,
    lead: str,
    metrics: Iterable[str] = METRICS,
) -> Study:
    """`ratings` are the evaluated documents'. A row whose every seed diverged has no figures."""
    runs = _with_distinct_titles(runs)
    usable = {name: row for name, row in runs.items() if row.answers.seeds}
    resampler = Resampler(ratings, settings.resamples, settings.seed)
    values = {name: resampler.measure(row.answers, name, metrics) for name, row in usable.items()}
    transfer_metric = lead if METRICS[lead].of_classes else "spearman"
    rows = {name: _described(row) for name, row in runs.items()}
    for name, row in usable.items():
        rows[name].cells = _cells(name, usable, values)
        if measured := values[name][AVERAGE].get(lead):
            rows[name].seed_quantiles = np.quantile(measured.by_seed, np.linspace(0, 1, 5)).tolist()
        if row.answers.classes is not None:
            _diagnose(rows[name], ratings, row.answers.classes)
        for source, answers in row.transfer.items():
            found = resampler.measure(answers, name, [transfer_metric])
            cells = {d: found[d].get(transfer_metric) for d in resampler.domains}
            rows[name].transfer[source] = {d: _estimate(cell) for d, cell in cells.items() if cell}
    references = {}
    for name, row in _references(ratings).items():
        its_own = {name: resampler.measure(row.answers, name, metrics)}
        references[name] = RowResult(title=row.title, cells=_cells(name, {name: row}, its_own))
    is_a_study = any(row.variant for row in runs.values())
    pairs = [*asked_pairs(usable, lead), *ranked_pairs(values, every_pair=not is_a_study)]
    return Study(
        domains=dict(sorted(Counter(ratings.domains.tolist()).items())),
        groups=None if ratings.groups is None else len(np.unique(ratings.groups)),
        resamples=settings.resamples,
        lead=lead,
        transfer_metric=transfer_metric,
        rows=rows,
        references=references,
        comparisons=compare(pairs, usable, values),
        inputs=inputs,
    )


def _references(ratings: Ratings) -> dict[str, Runs]:
    references = {}
    if np.ptp(ratings.words):
        answers = Answers(scores=ratings.words[None].astype(float), is_on_scale=False)
        references["length"] = Runs("Length alone", answers)
    if ratings.systems is not None:
        counts = np.bincount(ratings.systems).clip(1)
        means = (np.bincount(ratings.systems, ratings.scores) / counts).round(12)
        references["system"] = Runs(
            "The system alone", Answers(scores=means[ratings.systems][None])
        )
    return references


def _with_distinct_titles(runs: Mapping[str, Runs]) -> dict[str, Runs]:
    uses = Counter(row.title for row in runs.values())
    return {
        name: row if uses[row.title] == 1 else replace(row, title=f"{row.title} [{name}]")
        for name, row in runs.items()
    }


def _described(row: Runs) -> RowResult:
    result = RowResult(title=row.title, seeds=row.answers.seeds, is_settled=row.is_settled)
    if row.about:
        result.variant, result.diverged_seeds = row.about.variant, row.about.diverged_seeds
        result.parameters, result.device = row.about.parameters, row.about.device
    return result


def _estimate(measured: Measured, is_best: bool = False) -> Estimate:
    margin = seed_margin(measured.by_seed)
    return Estimate(
        mean=measured.mean, seed_margin=margin, interval=measured.interval, best=is_best
    )


def _cells(
    name: str, runs: Mapping[str, Runs], values: Mapping[str, Values]
) -> dict[str, dict[str, Estimate]]:
    def is_best(scope: str, own: Measured) -> bool:
        metric = own.metric
        rivals = {n: v[scope][metric.name] for n, v in values.items() if metric.name in v[scope]}
        if len(rivals) < 2 or not all(runs[rival].is_settled for rival in rivals):
            return False
        return all(
            metric.lead(own.mean - rival.mean) > 0 and p_value(own.draws - rival.draws) < ALPHA
            for rival in rivals.values()
            if rival is not own
        )

    return {
        scope: {metric: _estimate(own, is_best(scope, own)) for metric, own in measured.items()}
        for scope, measured in values[name].items()
    }


def _diagnose(result: RowResult, ratings: Ratings, classes: Array) -> None:
    def counts(rows: Array) -> Array:
        once = np.ones((1, rows.sum()))
        return confusions(ratings.labels[rows], classes[:, rows], once)[:, :, 0]

    def scores(rows: Array) -> ClassResults:
        means = {name: value.mean(1).tolist() for name, value in by_class(counts(rows)).items()}
        return ClassResults(**means)

    everything = np.ones(len(ratings), bool)
    by_seed = counts(everything)
    confusion = by_seed.mean(2)
    result.classes, result.confusion = scores(everything), confusion.tolist()
    result.classes_by_domain = {
        domain: scores(ratings.domains == domain) for domain in np.unique(ratings.domains).tolist()
    }
    is_unused = confusion.sum(0) < _RARELY * confusion.sum(1)
    result.unused_classes = (np.flatnonzero(is_unused) + 1).tolist()
    if np.ptp(ratings.labels):
        classes_used = (by_seed.sum(0) > _RARELY * by_seed.sum(1)).sum(0)
        result.one_class_seeds = int((classes_used == 1).sum())
