"""What the figures should be read against: references, raters, systems and constant scores."""

from collections.abc import Iterator

from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.results import Comparison, Study
from rst_coherence.report.table import Table
from rst_coherence.report.wording import best_first, listed, number, on_its_scale, outcome


def against_references(study: Study) -> Iterator[str]:
    """What each reference would score, and whether the best model does better."""
    metric = METRICS[study.lead]
    best, tests = next(iter(best_first(study).values())), _tests_of_the_best(study)
    has_length_model = any(
        r.variant and r.variant.source == "length" for r in study.variants.values()
    )
    for name, reference in study.references.items():
        if not (cell := reference.cell(study.lead)):
            continue
        gloss = " (the word count, untrained)" if name == "length" and has_length_model else ""
        text = f"{reference.title}{gloss} would score {number(cell.mean, metric)}"
        if test := tests.get(name):
            side, rank = ("ahead", "below") if metric.lead(test.effect) > 0 else ("behind", "above")
            text += {
                "significant": f", significantly {rank} {best.title}",
                "uncorrected": f"; {best.title} is {side}, but not after Holm's correction",
                "level": f", and these data do not show that {best.title} beats that",
            }.get(outcome(test), "")
        yield f"{text}."


def unbeaten_references(study: Study) -> str:
    """The end of any sentence which says that the best model beats others."""
    unbeaten = [
        study.references[name].title.lower()
        for name, test in _tests_of_the_best(study).items()
        if not (test.significant and METRICS[test.metric].lead(test.effect) > 0)
    ]
    return f", but not than {listed(unbeaten, 'or')}" if unbeaten else ""


def _tests_of_the_best(study: Study) -> dict[str, Comparison]:
    best = next(iter(best_first(study)))
    return {test.second: test for test in study.against_references if test.first == best}


def raters_levels(study: Study) -> Iterator[str]:
    agreement = study.inputs.corpus.agreement
    if not agreement or agreement.alpha is None:
        return
    text = (
        f"The raters agree with Krippendorff's alpha {agreement.alpha:.2f}. One rater against the "
        f"rest has Spearman {agreement.one_against_rest:.2f}, a level that a model can pass."
    )
    if agreement.ceiling is not None:
        text += (
            f" The ceiling is about {agreement.ceiling:.2f}: the pooled correlation that a perfect "
            "scorer would have with their mean."
        )
    yield text


def about_the_scores(study: Study) -> Iterator[str]:
    """Why a figure is missing, or lower than by the published convention."""
    if METRICS[study.lead].of_classes:
        return
    for result in study.variants.values():
        if result.is_constant:
            yield f"{result.title} gives every text the same score, so it has no correlation."
            continue
        counts = {
            "groups": (result.constant_groups, study.groups),
            "systems": (result.constant_systems, len(study.systems)),
        }
        for kind, (count, total) in counts.items():
            if count:
                yield (
                    f"{result.title} is constant in {count:g} of {total} {kind} where the ratings "
                    "vary. Each counts as a correlation of 0."
                )
    off_scale = [result.title for result in study.variants.values() if not result.is_on_scale]
    if off_scale and study.scale and study.lead != "pair_accuracy":
        yield (
            f"There is no kappa or mean absolute error for {listed(off_scale)}: the scores are not "
            f"on the ratings' scale of {study.scale.low:g} to {study.scale.high:g}."
        )


def kappa_scale(study: Study) -> str:
    if not (scale := study.scale):
        return ""
    steps = f", rounded to steps of {scale.step:.3g}" if scale.step else ""
    return f" Kappa is on the scale of {scale.low:g} to {scale.high:g}{steps}."


def system_table(study: Study) -> Table:
    scorers = list(next((means.scores for means in study.systems.values()), {}))
    header = ["System", "Texts", "Mean rating", *(study.variants[name].title for name in scorers)]
    caption = "Each system's texts, their mean rating, and each model's mean score of them."
    table = Table("systems", "Systems", caption, header)
    for system, means in sorted(study.systems.items(), key=lambda item: -item[1].rating):
        figures = (means.rating, *means.scores.values())
        table.add(system, f"{means.texts:,}", *map(on_its_scale, figures))
    return table
