"""`rst_coherence.evaluate`."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from rst_coherence.compute.devices import Device
from rst_coherence.corpus.entries import Entry, Problems
from rst_coherence.errors import InputError
from rst_coherence.evaluation.answers import Answers, Runs, fits_scale
from rst_coherence.evaluation.metrics import METRICS, leading_metric
from rst_coherence.evaluation.probes import make_changes, run_probes
from rst_coherence.evaluation.rated_table import RatedTable, read_rated
from rst_coherence.evaluation.results import Inputs, Study
from rst_coherence.evaluation.settings import StatisticsSettings
from rst_coherence.evaluation.source import Name, Source, TableLike, named_columns, one_or_many
from rst_coherence.evaluation.study import summarise
from rst_coherence.parsers.interface import Failure
from rst_coherence.report.measured import Evaluation
from rst_coherence.scoring.score import Rater, Score
from rst_coherence.scoring.scorer import GENERAL, open_cached_rater, plain_scores
from rst_coherence.scoring.tallies import count_warnings, rate_all
from rst_coherence.text.reading import Markup, Paragraphs, Reading


def evaluate(
    table: TableLike,
    *,
    model: Name | Iterable[Name] | None = None,
    predictions: str | Iterable[str] | None = None,
    rating_column: str | Iterable[str] | None = None,
    classes: Iterable[str] | None = None,
    group_column: str | None = None,
    system_column: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    rows_are_raters: bool = False,
    probes: bool = False,
    probe_texts: int = 100,
    paragraphs: Paragraphs | None = None,
    markup: Markup | None = None,
    device: Device = "cpu",
    trust_code: bool = False,
    encoding: str = "utf-8",
) -> Evaluation:
    """Measure scorers against people's ratings. The arguments are the command's options."""
    reading = Reading(paragraphs, markup)
    models, columns = one_or_many(model), one_or_many(predictions)
    if not models and (probes or not columns):
        models = [GENERAL]
    named = named_columns(id=id_column, text=text_column, group=group_column, system=system_column)
    ratings, classes = one_or_many(rating_column), one_or_many(classes)
    if len(classes) not in (0, *range(2, 11)):
        raise InputError("Give from 2 to 10 classes, from worst to best.")
    source = Source.of(table, encoding)
    rated = read_rated(source, named, ratings, columns, classes, rows_are_raters)
    _require_measurable(rated, models, columns, probes)
    open_model = partial(open_cached_rater, trust_code=trust_code, device=device)
    return _measure(rated, models, columns, probe_texts if probes else 0, open_model, reading)


def _require_measurable(
    table: RatedTable, models: list[str], columns: list[str], probes: bool
) -> None:
    name = table.about.name
    if table.kind == "unrated" and (columns or not probes):
        raise InputError(
            f"{name} has no column score, rating or label. Name its ratings with "
            "--rating-column, or test models on its texts alone with --probes. To compare systems "
            "without ratings, use compare."
        )
    if clashes := set(models) & set(columns):
        raise InputError(f"{min(clashes)} is both a model and a column; rename the column.")
    if models and not any(entry.text.strip() for entry in table.entries):
        raise InputError(f"{name} has no texts to score; name them with --text-column.")
    if table.kind != "unrated" and len({entry.rating for entry in table.entries}) < 2:
        raise InputError(f"Every rating in {name} is the same, so none can be agreed with.")


def _measure(
    table: RatedTable,
    models: list[str],
    columns: list[str],
    probe_texts: int,
    open_model: Callable[[str], Rater],
    reading: Reading,
) -> Evaluation:
    texts = [entry.text for entry in table.entries]
    changes = make_changes(texts, probe_texts) if probe_texts else []
    if probe_texts and not changes:
        raise InputError("Probes need texts of three sentences or more.")
    scores, probes, warnings, signatures, notes = {}, {}, {}, {}, table.warnings
    for name in models:
        rater = open_model(name)
        signatures[name] = rater.signature(reading)
        notes += [f"{name}: {note}" for note in (rater.note, rater.training_note) if note]
        if table.kind != "unrated":
            rated = _all_scored(name, table.entries, rate_all(rater, texts, reading))
            scores[name], warnings[name] = plain_scores(rated), count_warnings(rated)
            for warning, count in warnings[name].items():
                notes += [f"{name}: {count:,} of {len(texts):,} texts drew this warning: {warning}"]
        if changes:
            probes[name] = run_probes(partial(_scores_or_nan, rater, reading), changes)
    scores |= {name: [entry.others[name] for entry in table.entries] for name in columns}
    return Evaluation(
        _study(table, scores) if scores else None, probes, warnings, signatures, notes
    )


def _all_scored(name: str, entries: list[Entry], results: list[Score | Failure]) -> list[Score]:
    """Every scorer must meet the same texts, so one that fails is an error."""
    problems = Problems()
    for entry, result in zip(entries, results, strict=True):
        if isinstance(result, Failure):
            problems.add(entry.place, f"{name} cannot score it: {result.detail or result.reason}")
    problems.raise_any()
    return [result for result in results if isinstance(result, Score)]


def _scores_or_nan(rater: Rater, reading: Reading, texts: Sequence[str]) -> list[float]:
    return plain_scores(rate_all(rater, texts, reading))


def _study(table: RatedTable, scores: dict[str, list[float]]) -> Study:
    ratings, runs = table.ratings, {}
    for name, given in scores.items():
        values = np.array([given])
        runs[name] = Runs(name, Answers(scores=values, is_on_scale=fits_scale(values, ratings)))
    are_pairs = table.kind == "pairs"
    lead = "pair_accuracy" if are_pairs else leading_metric(ratings, are_classes=False)
    inputs, metrics = Inputs(corpus=table.about), [lead] if are_pairs else list(METRICS)
    study = summarise(ratings, runs, StatisticsSettings(), inputs, lead, metrics)
    study.evaluation = "table"
    return study
