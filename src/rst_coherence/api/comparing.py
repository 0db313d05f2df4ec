"""`rst_coherence.compare`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np
from scipy.stats import spearmanr

from rst_coherence.compute.devices import Device
from rst_coherence.corpus.entries import Problems
from rst_coherence.errors import InputError
from rst_coherence.evaluation import generators
from rst_coherence.evaluation.outputs import (
    Output,
    read_lines,
    read_outputs,
    require_comparable,
    sources_by_system,
)
from rst_coherence.evaluation.source import Name, TableLike, named_columns, one_or_many
from rst_coherence.parsers.interface import Failure
from rst_coherence.report.compared import Rated, SystemComparison, SystemResult
from rst_coherence.scoring.cache import CachedRater
from rst_coherence.scoring.scorer import GENERAL, open_cached_rater
from rst_coherence.scoring.tallies import count_warnings, rate_all
from rst_coherence.text.reading import Markup, Paragraphs, Reading

_WORST_TEXTS = 3
_SAME_LENGTH = 0.05  # mean lengths within this share of each other give no order
_FAVOURS_SHORT = 0.01  # the p at which a scorer is taken to


def compare(
    tables: "TableLike | Sequence[TableLike] | Mapping[str, TableLike]",
    *,
    model: Name | Sequence[Name] | None = None,
    predictions: str | Sequence[str] | None = None,
    system_column: str | None = None,
    group_column: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    lines: bool = False,
    paragraphs: Paragraphs | None = None,
    markup: Markup | None = None,
    device: Device = "cpu",
    trust_code: bool = False,
    encoding: str = "utf-8",
) -> SystemComparison:
    """Say which system writes most coherently. The arguments are the command's options.

    `tables` is one with a column of systems, a list of files, or a dictionary by system.
    """
    reading = Reading(paragraphs, markup)
    models, columns = one_or_many(model), one_or_many(predictions)
    if len(models) + len(columns) > 1:
        raise InputError("Systems are compared by one scorer: give one --model or --predictions.")
    named = named_columns(id=id_column, text=text_column, group=group_column, system=system_column)
    if lines and (named or columns):
        raise InputError("--lines reads files that have no columns, so none can be named.")
    sources, column = sources_by_system(tables, encoding), next(iter(columns), None)
    outputs, paired_by = (
        (read_lines(sources), "line") if lines else read_outputs(sources, named, column)
    )
    name = column or next(iter(models), GENERAL)
    rater = None if column else open_cached_rater(name, trust_code, device)
    written = Counter(output.system for output in outputs)
    require_comparable(outputs, list(written), Problems())  # before anything is scored
    rated, failures = _rate(outputs, rater, reading)
    require_comparable(rated, list(written), failures)
    by_system = {system: [item for item in rated if item.system == system] for system in written}
    scores = {
        system: generators.by_prompt((item.prompt, item.score) for item in items)
        for system, items in by_system.items()
    }
    scores = {system: scores[system] for system in generators.best_first(scores)}
    seen = [fault.kind for item in rated for sentence in item.faulty for fault in sentence.faults]
    kinds = list(dict.fromkeys([*(rater.fault_kinds if rater else ()), *seen]))
    return SystemComparison(
        scorer=name,
        signature=rater.signature(reading) if rater else None,
        paired_by=paired_by,
        systems={
            system: _summed_up(by_system[system], written[system], *estimate, kinds)
            for system, estimate in generators.mean_intervals(scores).items()
        },
        comparisons=generators.compare_pairs(scores),
        length_gives_order=_length_gives_order([by_system[system] for system in scores]),
        worst={s: sorted(by_system[s], key=lambda i: i.score)[:_WORST_TEXTS] for s in scores},
        errors=failures.messages,
        scorer_note=rater.note if rater else None,
    )


def _rate(
    outputs: list[Output], rater: CachedRater | None, reading: Reading
) -> tuple[list[Rated], Problems]:
    rated, failures = [], Problems()
    if rater is None:
        return [Rated(**vars(output)) for output in outputs], failures
    results = rate_all(rater, [output.text for output in outputs], reading)
    for output, result in zip(outputs, results, strict=True):
        if isinstance(result, Failure):
            failures.add(output.place, result.detail or result.reason)
        else:
            rated.append(replace(Rated(**vars(output)), score=result.score, rating=result))
    return rated, failures


def _summed_up(
    items: list[Rated], written: int, mean: float, interval: tuple[float, float], kinds: list[str]
) -> SystemResult:
    low, high = items[0].rating.scale if items[0].rating else (-np.inf, np.inf)
    found = [{fault.kind for s in item.faulty for fault in s.faults} for item in items]
    return SystemResult(
        mean=mean,
        interval=(max(interval[0], min(low, mean)), min(interval[1], max(high, mean))),
        texts=len(items),
        prompts=len({item.prompt for item in items}),
        unscored=written - len(items),
        mean_words=fmean(len(item.text.split()) for item in items) or None,
        faults={kind: fmean(kind in its_own for its_own in found) for kind in kinds} or None,
        warnings=count_warnings(item.rating for item in items if item.rating),
    )


def _length_gives_order(best_first: Sequence[Sequence[Rated]]) -> bool:
    """Longest first; or shortest first, if the scorer favours each system's shorter texts."""
    words = [np.array([len(item.text.split()) for item in items]) for items in best_first]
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
