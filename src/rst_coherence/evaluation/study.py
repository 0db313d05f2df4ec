"""From variants' answers to their results."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from rst_coherence.corpus.scale import tidy_mean
from rst_coherence.evaluation.answers import Answers, Runs
from rst_coherence.evaluation.comparisons import (
    Contender,
    asked_pairs,
    compare,
    ranked_pairs,
    reference_pairs,
)
from rst_coherence.evaluation.intervals import ALPHA, AVERAGE, Measured, Resampler, seed_margin
from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.ratings import Array, Ratings, varies_within
from rst_coherence.evaluation.results import (
    ClassResults,
    Estimate,
    Inputs,
    Study,
    SystemMeans,
    VariantResult,
)
from rst_coherence.evaluation.sample import Sample
from rst_coherence.evaluation.settings import StatisticsSettings
from rst_coherence.evaluation.significance import difference

_RARELY = 0.05  # a class predicted less often than this share of its documents is as good as unused


def summarise(
    ratings: Ratings,
    runs: Mapping[str, Runs],
    settings: StatisticsSettings,
    inputs: Inputs,
    lead: str,
    metrics: Iterable[str] = METRICS,
) -> Study:
    """`ratings` are the evaluated documents'. A variant whose seeds all diverged has no figures."""
    runs = _with_distinct_titles(runs)
    usable = {name: own for name, own in runs.items() if own.answers.seeds}
    resampler = Resampler(ratings, settings.resamples, settings.seed)
    variants, references = (
        {k: Contender(own, resampler.measure(own.answers, k, metrics)) for k, own in chosen.items()}
        for chosen in (usable, _references(ratings))
    )
    transfer_metric = lead if METRICS[lead].of_classes else "spearman"
    results = {name: _described(own) for name, own in runs.items()}
    for name, own in usable.items():
        result = results[name]
        result.cells = _cells(variants[name], [*variants.values(), *references.values()])
        if measured := variants[name].values[AVERAGE].get(lead):
            result.seed_quantiles = np.quantile(measured.by_seed, np.linspace(0, 1, 5)).tolist()
        if own.answers.classes is not None:
            _diagnose(result, ratings, own.answers)
        if own.answers.scores is not None:
            _count_constants(result, ratings, own.answers.scores)
        for source, answers in own.transfer.items():
            found = resampler.measure(answers, name, [transfer_metric])
            cells = {d: found[d].get(transfer_metric) for d in resampler.domains}
            result.transfer[source] = {d: _estimate(cell) for d, cell in cells.items() if cell}
    is_a_study = any(own.variant for own in runs.values())
    pairs = [*asked_pairs(usable, lead), *ranked_pairs(variants, every_pair=not is_a_study)]
    return Study(
        domains=dict(sorted(Counter(ratings.domains.tolist()).items())),
        groups=None if ratings.groups is None else len(np.unique(ratings.groups)),
        resamples=settings.resamples,
        lead=lead,
        transfer_metric=transfer_metric,
        variants=results,
        references={
            name: VariantResult(title=own.runs.title, cells=_cells(own, []))
            for name, own in references.items()
        },
        comparisons=compare(pairs, variants, variants),
        against_references=compare(
            reference_pairs(variants, references, lead), variants, references
        ),
        systems=_system_means(ratings, usable),
        scale=ratings.scale,
        inputs=inputs,
    )


def _references(ratings: Ratings) -> dict[str, Runs]:
    references = {}
    if np.ptp(ratings.words):
        answers = Answers(scores=ratings.words[None].astype(float), is_on_scale=False)
        references["length"] = Runs("Length alone", answers)
    if ratings.systems is not None:
        means = np.empty(len(ratings))
        for is_its in _texts_by_system(ratings).values():
            means[is_its] = tidy_mean(ratings.scores[is_its].tolist())
        references["system"] = Runs("The system alone", Answers(scores=means[None]))
    return references


def _texts_by_system(ratings: Ratings) -> dict[str, Array]:
    if ratings.systems is None:
        return {}
    return {ratings.system_names[n]: ratings.systems == n for n in np.unique(ratings.systems)}


def _system_means(ratings: Ratings, runs: Mapping[str, Runs]) -> dict[str, SystemMeans]:
    scores = {name: r.answers.scores for name, r in runs.items() if r.answers.scores is not None}
    return {
        system: SystemMeans(
            texts=is_its.sum(),
            rating=ratings.scores[is_its].mean(),
            scores={name: _mean(given[:, is_its]) for name, given in scores.items()},
        )
        for system, is_its in _texts_by_system(ratings).items()
    }


def _mean(values: Array) -> float:
    return float((values.astype(float) / values.size).sum())  # the plain sum can overflow


def _with_distinct_titles(runs: Mapping[str, Runs]) -> dict[str, Runs]:
    uses = Counter(own.title for own in runs.values())
    return {
        name: own if uses[own.title] == 1 else replace(own, title=f"{own.title} [{name}]")
        for name, own in runs.items()
    }


def _described(runs: Runs) -> VariantResult:
    result = VariantResult(title=runs.title, seeds=runs.answers.seeds, is_settled=runs.is_settled)
    result.is_on_scale = runs.answers.is_on_scale
    if about := runs.about:
        result.variant, result.diverged_seeds = about.variant, about.diverged_seeds
        result.parameters, result.device = about.parameters, about.device
    return result


def _estimate(measured: Measured, is_best: bool = False) -> Estimate:
    margin = seed_margin(measured.by_seed)
    return Estimate(
        mean=measured.mean, seed_margin=margin, interval=measured.interval, best=is_best
    )


def _cells(contender: Contender, rivals: list[Contender]) -> dict[str, dict[str, Estimate]]:
    """`rivals` includes the variant itself."""

    def is_best(scope: str, own: Measured) -> bool:
        metric = own.metric
        found = [rival for rival in rivals if metric.name in rival.values[scope]]
        if len(found) < 2 or not all(rival.runs.is_settled for rival in found):
            return False
        others = (rival.values[scope][metric.name] for rival in found if rival is not contender)
        return all(
            metric.lead(own.mean - other.mean) > 0 and difference(own, other).p < ALPHA
            for other in others
        )

    return {
        scope: {metric: _estimate(own, is_best(scope, own)) for metric, own in measured.items()}
        for scope, measured in contender.values.items()
    }


def _count_constants(result: VariantResult, ratings: Ratings, scores: Array) -> None:
    def count(segments: Array | None) -> float:
        if segments is None:
            return 0
        ratings_vary = varies_within(ratings.scores, segments)
        return float(np.mean([(ratings_vary & ~varies_within(s, segments)).sum() for s in scores]))

    result.is_constant = bool((scores == scores[:, :1]).all())
    result.constant_groups, result.constant_systems = count(ratings.groups), count(ratings.systems)


def _diagnose(result: VariantResult, ratings: Ratings, answers: Answers) -> None:
    def means(sample: Sample) -> ClassResults:
        return ClassResults(**{k: v[:, 0].mean(1).tolist() for k, v in sample.classes.items()})

    whole = Sample.whole(ratings, answers)
    by_seed = whole.counts[:, :, 0]
    confusion = by_seed.mean(2)
    result.classes, result.confusion = means(whole), confusion.tolist()
    for domain in np.unique(ratings.domains).tolist():
        inside = ratings.domains == domain
        result.classes_by_domain[domain] = means(Sample.whole(ratings[inside], answers[:, inside]))
    is_unused = confusion.sum(0) < _RARELY * confusion.sum(1)
    result.unused_classes = (np.flatnonzero(is_unused) + 1).tolist()
    if np.ptp(ratings.labels):
        classes_used = (by_seed.sum(0) > _RARELY * by_seed.sum(1)).sum(0)
        result.one_class_seeds = int((classes_used == 1).sum())
