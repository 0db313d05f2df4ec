"""Which pairs of variants answer a question, and the answer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, product

from rst_coherence.evaluation.answers import Runs
from rst_coherence.evaluation.intervals import ALPHA, AVERAGE, Values
from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.results import Comparison
from rst_coherence.evaluation.significance import difference, holm
from rst_coherence.models.family import Question, family_of

BEST, ALL_PAIRS, REFERENCES = "best", "pairs", "references"


@dataclass(frozen=True)
class Contender:
    """A variant or a reference, with its figures."""

    runs: Runs
    values: Values


Contenders = Mapping[str, Contender]


@dataclass(frozen=True)
class Pair:
    question: Question
    first: str
    second: str
    metric: str


def asked_pairs(runs: Mapping[str, Runs], lead: str) -> Iterator[Pair]:
    """Each family says what its variants are compared with, so a user's own are too."""
    for name, own in runs.items():
        for other, rival in runs.items():
            if own.variant and other != name:
                for question in family_of(own.variant).questions(own.variant, rival.variant):
                    yield Pair(question, name, other, question.metric or lead)


def ranking(variants: Contenders, metric: str) -> list[str]:
    """Those that have this metric, best first."""
    found = {name: own.values[AVERAGE].get(metric) for name, own in variants.items()}
    leads = {name: own.metric.lead(own.mean) for name, own in found.items() if own}
    return sorted(leads, key=lambda name: -leads[name])


def ranked_pairs(variants: Contenders, every_pair: bool) -> Iterator[Pair]:
    """For each metric, the best variant against each other, or else every pair."""
    question = Question(ALL_PAIRS if every_pair else BEST, "Is the higher model better?")
    for metric in METRICS:
        names = ranking(variants, metric)
        for first, second in combinations(names, 2):
            if every_pair or first == names[0]:
                yield Pair(question, first, second, metric)


def reference_pairs(variants: Contenders, references: Contenders, metric: str) -> list[Pair]:
    question = Question(REFERENCES, "Is the model better than a reference?")
    return [Pair(question, *two, metric) for two in product(ranking(variants, metric), references)]


def compare(pairs: Iterable[Pair], firsts: Contenders, seconds: Contenders) -> list[Comparison]:
    """Holm's correction is within each table, and for rankings within each metric."""
    tables = defaultdict(list)
    for pair in pairs:
        if result := _tested(pair, firsts[pair.first], seconds[pair.second]):
            is_ranking = result.group in (BEST, ALL_PAIRS)
            tables[result.group, result.metric if is_ranking else None].append(result)
    results = []
    for found in tables.values():
        tested = [(result, result.p) for result in found if result.p is not None]
        for (result, _), corrected in zip(tested, holm([p for _, p in tested]), strict=True):
            result.p_holm, result.significant = corrected, corrected < ALPHA
        results += sorted(found, key=lambda result: result.question)
    for result in results:
        first, second = firsts[result.first].runs, seconds[result.second].runs
        result.verdict = _verdict(result, first.title, second.title) + _caveat(first, second)
    return results


def _tested(pair: Pair, first: Contender, second: Contender) -> Comparison | None:
    """None if either lacks the metric."""
    ours, theirs = (own.values[AVERAGE].get(pair.metric) for own in (first, second))
    if not (ours and theirs):
        return None
    found, can_test = difference(ours, theirs), first.runs.is_settled and second.runs.is_settled
    return Comparison(
        group=pair.question.table,
        question=pair.question.text,
        first=pair.first,
        second=pair.second,
        metric=pair.metric,
        effect=found.effect,
        interval=found.interval if can_test else None,
        p=found.p if can_test else None,
        is_about_trees=pair.question.is_about_trees,
    )


def _verdict(result: Comparison, first: str, second: str) -> str:
    metric = METRICS[result.metric]
    if result.interval is None:
        return f"No verdict on {first} against {second}: one seed cannot show a model's luck."
    if result.significant:
        size = f"{abs(result.effect):.{metric.digits}f}{' points' if metric.of_classes else ''}"
        direction = "higher" if result.effect > 0 else "lower"
        return f"{first} has {size} {direction} {metric.title} than {second}."
    if result.p is not None and result.p < ALPHA:
        direction = "ahead of" if metric.lead(result.effect) > 0 else "behind"
        return (
            f"{first} is {direction} {second} in {metric.title}, but not after Holm's correction."
        )
    return f"These data do not tell {first} from {second} in {metric.title}."


def _caveat(first: Runs, second: Runs) -> str:
    """Variants that were tuned apart are still compared, but the effect may be the tuning's."""
    if not first.variant or not second.variant or first.variant.family != second.variant.family:
        return ""
    ours, theirs = first.variant.train, second.variant.train
    apart = [
        key for key in ("learning_rate", "epochs") if getattr(ours, key) != getattr(theirs, key)
    ]
    return f" They also differ in {' and '.join(apart).replace('_', ' ')}." if apart else ""
