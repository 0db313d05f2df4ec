"""The report's answer, in a few sentences made from the results."""

from collections import defaultdict
from collections.abc import Iterator

from rst_coherence.evaluation.comparisons import ALL_PAIRS, BEST
from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.results import Comparison, Study
from rst_coherence.report.wording import best_first, listed, number, outcome
from rst_coherence.report.yardsticks import against_references, raters_levels, unbeaten_references

_NOT_AFTER_CORRECTION = "but not after Holm's correction for the number of comparisons"


def answer(study: Study) -> list[str]:
    return [*_best(study), *_trees(study), *against_references(study), *raters_levels(study)]


def against_best(study: Study) -> dict[str, Comparison]:
    """Each other model's comparison with the best, in the leading metric."""
    best = next(iter(best_first(study)))
    return {
        result.second: result
        for result in study.comparisons
        if result.group in (BEST, ALL_PAIRS) and (result.first, result.metric) == (best, study.lead)
    }


def _best(study: Study) -> Iterator[str]:
    metric = METRICS[study.lead]
    best = next(iter(best_first(study).values()))
    if not (cell := best.cell(study.lead)):
        yield f"No model has a {metric.title}: the ratings or the scores never vary."
        return
    low, high = (number(end, metric) for end in cell.interval)
    verb = "scores highest, with" if len(study.variants) > 1 else "has"
    mean = number(cell.mean, metric)
    text = f"{best.title} {verb} {metric.title} {mean} (95% interval {low} to {high})."
    yield " ".join([text, *_verdicts(study, list(against_best(study).values()))])


def _verdicts(study: Study, tests: list[Comparison]) -> Iterator[str]:
    titles, gaps = defaultdict(list), defaultdict(list)
    for test in tests:
        titles[outcome(test)].append(study.variants[test.second].title)
        gaps[outcome(test)].append(abs(test.effect))
    if beaten := len(titles["significant"]):
        others = f"{beaten} of the {len(tests)} other models"
        if beaten == len(tests):
            others = "every other model"
        yield f"It is significantly better than {others}{unbeaten_references(study)}."
    if titles["uncorrected"]:
        yield f"It is ahead of {listed(titles['uncorrected'])}, {_NOT_AFTER_CORRECTION}."
    if titles["level"]:
        yield f"It is level with {listed(titles['level'])}: these data cannot tell them apart."
    if beaten and max(gaps["uncorrected"] + gaps["level"], default=0) > min(gaps["significant"]):
        yield "A larger lead can be less sure than a smaller one, if the difference varies more."
    if titles["untested"]:
        yield f"With one seed, there is no verdict against {listed(titles['untested'], 'or')}."


def _trees(study: Study) -> Iterator[str]:
    # Of the variants that answer one question, the last is the fullest.
    tests = {test.question: test for test in study.comparisons if test.is_about_trees}
    above = {frozenset((t.first, t.second)): outcome(t) for t in against_best(study).values()}
    for test in tests.values():
        metric = METRICS[test.metric]
        pair = f"{study.variants[test.first].title} against {study.variants[test.second].title}"
        effect = f"{number(test.effect, metric, signed=True)} in {metric.title}"
        if test.interval is None:
            yield f"Whether the tree helps cannot be said from one seed ({pair}: {effect})."
            continue
        is_ahead = metric.lead(test.effect) > 0
        verdict = f"does not measurably help in {pair}"
        if test.significant:
            verdict = f"{'helps' if is_ahead else 'does harm'} in {pair}"
        elif outcome(test) == "uncorrected":
            verdict = f"is {'ahead' if is_ahead else 'behind'} in {pair}, {_NOT_AFTER_CORRECTION}"
        low, high = (number(end, metric, signed=True) for end in test.interval)
        text = f"The tree {verdict}: {effect} (95% interval {low} to {high})."
        if above.get(frozenset((test.first, test.second)), outcome(test)) != outcome(test):
            text += " This verdict differs from the one above because it is corrected only "
            text += "among the questions that were planned with it."
        yield text
