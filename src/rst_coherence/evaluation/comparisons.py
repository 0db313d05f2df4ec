"""Which pairs of variants answer a question, and the answer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from rst_coherence.evaluation.answers import Runs
from rst_coherence.evaluation.intervals import ALPHA, AVERAGE, Values
from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.results import Comparison
from rst_coherence.evaluation.significance import difference, holm
from rst_coherence.models.family import Question, family_of

BEST, ALL_PAIRS, REFERENCES = "best", "pairs", "references"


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


def ranking(values: Mapping[str, Values], metric: str) -> list[str]:
    """The variants that have this metric, best first."""
    means = {name: v[AVERAGE][metric].mean for name, v in values.items() if metric in v[AVERAGE]}
    return sorted(means, key=lambda name: -METRICS[metric].lead(means[name]))


def ranked_pairs(values: Mapping[str, Values], every_pair: bool) -> Iterator[Pair]:
    """For each metric, the best variant against each other, or else every pair."""
    for metric in METRICS:
        names = ranking(values, metric)
        question = Question(ALL_PAIRS if every_pair else BEST, "Is the higher model better?")
        for first, second in combinations(names, 2):
            if every_pair or first == names[0]:
                yield Pair(question, first, second, metric)


def against_references(
    runs: Mapping[str, Runs],
    values: Mapping[str, Values],
    references: Mapping[str, Runs],
    reference_values: Mapping[str, Values],
    metric: str,
) -> list[Comparison]:
    """Every variant against each reference."""
    # A variant may be called "length" too, so here a reference's name has a prefix.
    prefix, question = "\0", Question(REFERENCES, "Is the model better than a reference?")
    runs = {**runs, **{prefix + name: own for name, own in references.items()}}
    every_value = {**values, **{prefix + name: own for name, own in reference_values.items()}}
    pairs = (
        Pair(question, name, prefix + reference, metric)
        for name in ranking(values, metric)
        for reference in references
    )
    results = compare(pairs, runs, every_value)
    for result in results:
        result.second = result.second.removeprefix(prefix)
    return results


def compare(
    pairs: Iterable[Pair], runs: Mapping[str, Runs], values: Mapping[str, Values]
) -> list[Comparison]:
    tables = defaultdict(list)
    for pair in pairs:
        if all(pair.metric in values[name][AVERAGE] for name in (pair.first, pair.second)):
            table = pair.question.table
            tables[table, pair.metric if table in (BEST, ALL_PAIRS) else None].append(pair)
    results = []
    for chosen in tables.values():
        found = [_tested(p, runs, values) for p in sorted(chosen, key=lambda p: p.question.text)]
        tested = [(result, result.p) for result in found if result.p is not None]
        for (result, _), corrected in zip(tested, holm([p for _, p in tested]), strict=True):
            result.p_holm, result.significant = corrected, corrected < ALPHA
        for result in found:
            first, second = runs[result.first], runs[result.second]
            result.verdict = _verdict(result, first.title, second.title) + _caveat(first, second)
        results += found
    return results


def _tested(pair: Pair, runs: Mapping[str, Runs], values: Mapping[str, Values]) -> Comparison:
    first, second = (values[name][AVERAGE][pair.metric] for name in (pair.first, pair.second))
    can_test = runs[pair.first].is_settled and runs[pair.second].is_settled
    found = difference(first, second)
    return Comparison(
        group=pair.question.table,
        question=pair.question.text,
        first=pair.first,
        second=pair.second,
        metric=pair.metric,
        effect=found.effect,
        interval=found.interval if can_test else None,
        p=found.p if can_test else None,
        p_holm=None,
        significant=False,
        verdict="",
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
