"""Measuring models, and columns of other systems' scores, on a rated table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from rst_coherence.corpus.entries import Entry, Problems
from rst_coherence.errors import InputError
from rst_coherence.evaluation.answers import Answers, Runs, fits_scale
from rst_coherence.evaluation.metrics import METRICS, leading_metric
from rst_coherence.evaluation.probes import ProbeResult, make_changes, run_probes
from rst_coherence.evaluation.rated_table import RatedTable
from rst_coherence.evaluation.results import Inputs, Study
from rst_coherence.evaluation.settings import StatisticsSettings
from rst_coherence.evaluation.study import summarise
from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring.score import Score
from rst_coherence.scoring.tallies import ScoringChoices, TableScorer, count_warnings


@dataclass
class Measured:
    """`study` is None for unrated texts. The dictionaries are by model."""

    study: Study | None = None
    probes: dict[str, dict[str, ProbeResult]] = field(default_factory=dict)
    warnings: dict[str, dict[str, int]] = field(default_factory=dict)
    signatures: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def measure(
    table: RatedTable,
    models: Sequence[str],
    columns: Sequence[str],
    probe_texts: int,
    choices: ScoringChoices,
) -> Measured:
    _require_measurable(table, models, columns)
    changes = make_changes([e.text for e in table.entries], probe_texts) if probe_texts else []
    if probe_texts and not changes:
        raise InputError("Probes need texts of three sentences or more.")
    measured, scores = Measured(notes=table.warnings), {}
    for name in dict.fromkeys(models):
        scorer = TableScorer(name, choices)
        measured.signatures[name] = scorer.signature
        notes = [note for note in (scorer.note, scorer.training_note) if note]
        if table.kind != "unrated":
            rated = _rate_all(scorer, name, table.entries)
            scores[name] = [score.score for score in rated]
            measured.warnings[name] = count_warnings(rated)
            for warning, count in measured.warnings[name].items():
                notes.append(f"{count:,} of {len(rated):,} texts drew this warning: {warning}")
        if changes:
            measured.probes[name] = run_probes(partial(_scores_or_nan, scorer), changes)
        measured.notes += [f"{name}: {note}" for note in notes]
    if table.kind != "unrated":
        scores |= {name: [entry.others[name] for entry in table.entries] for name in columns}
        measured.study = _study(table, scores)
    return measured


def _require_measurable(table: RatedTable, models: Sequence[str], columns: Sequence[str]) -> None:
    if clashes := set(models) & set(columns):
        raise InputError(f"{min(clashes)} is both a model and a column; rename the column.")
    if models and not any(entry.text.strip() for entry in table.entries):
        raise InputError(f"{table.about.name} has no texts to score; name them with --text-column.")
    if table.kind != "unrated" and len({entry.rating for entry in table.entries}) < 2:
        raise InputError(
            f"Every rating in {table.about.name} is the same, so none can be agreed with."
        )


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


def _rate_all(scorer: TableScorer, name: str, entries: Sequence[Entry]) -> list[Score]:
    """Every scorer must meet the same texts, so one that fails is an error."""
    problems, scores = Problems(), []
    for entry, result in zip(entries, scorer.rate(e.text for e in entries), strict=True):
        if isinstance(result, Failure):
            problems.add(entry.place, f"{name} cannot score it: {result.detail or result.reason}")
        else:
            scores.append(result)
    problems.raise_any()
    return scores


def _scores_or_nan(scorer: TableScorer, texts: Sequence[str]) -> list[float]:
    return [math.nan if isinstance(r, Failure) else r.score for r in scorer.rate(texts)]
