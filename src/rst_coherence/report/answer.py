"""The report's answer, in a few sentences made from the results."""

from collections.abc import Iterator

from rst_coherence.evaluation.comparisons import ALL_PAIRS, BEST
from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.results import Comparison, Study
from rst_coherence.report.wording import best_first, listed, number
from rst_coherence.report.yardsticks import against_references, raters_levels, unbeaten_references


def answer(study: Study) -> list[str]:
    return [*_best(study), *_trees(study), *against_references(study), *raters_levels(study)]


def against_best(study: Study) -> dict[str, Comparison]:
    """Each other row's comparison with the best, in the leading metric."""
    best = best_first(study, METRICS[study.lead])[0][0]
    return {
        result.second: result
        for result in study.comparisons
        if result.group in (BEST, ALL_PAIRS) and (result.first, result.metric) == (best, study.lead)
    }


def _best(study: Study) -> Iterator[str]:
    metric = METRICS[study.lead]
    row = best_first(study, metric)[0][1]
    if not (cell := row.cell(study.lead)):
        yield f"No row has a {metric.title}: the ratings or the scores never vary."
        return
    low, high = (number(end, metric) for end in cell.interval)
    verb = "scores highest, with" if len(study.rows) > 1 else "has"
    mean = number(cell.mean, metric)
    text = f"{row.title} {verb} {metric.title} {mean} (95% interval {low} to {high})."
    results = against_best(study).values()
    untested = [study.rows[r.second].title for r in results if r.p is None]
    tied = [study.rows[r.second].title for r in results if r.p is not None and not r.significant]
    if tied:
        text += f" These data cannot tell it from {listed(tied, 'or')}."
    if beaten := sum(result.significant for result in results):
        others = (
            "every other model"
            if beaten == len(results)
            else f"{beaten} of the {len(results)} other models"
        )
        text += f" It is significantly better than {others}{unbeaten_references(study)}."
    if untested:
        text += f" With one seed, there is no verdict against {listed(untested, 'or')}."
    yield text


def _trees(study: Study) -> Iterator[str]:
    # Of rows that answer one question, the last is the fullest.
    results = {result.question: result for result in study.comparisons if result.is_about_trees}
    for result in results.values():
        metric = METRICS[result.metric]
        pair = f"{study.rows[result.first].title} against {study.rows[result.second].title}"
        effect = f"{number(result.effect, metric, signed=True)} in {metric.title}"
        if result.interval is None:
            yield f"Whether the tree helps cannot be said from one seed ({pair}: {effect})."
            continue
        verdict = "does not measurably help"
        if result.significant:
            verdict = "helps" if metric.lead(result.effect) > 0 else "does harm"
        low, high = (number(end, metric, signed=True) for end in result.interval)
        doubt = f"95% interval {low} to {high}"
        if not result.significant and min(result.interval) * max(result.interval) > 0:
            doubt += ", before allowing for the number of comparisons"
        yield f"The tree {verdict} in {pair}: {effect} ({doubt})."
