"""Measuring models, and columns of other systems' scores, on a rated table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from rich.console import Console
from rich.progress import track

from rst_coherence.corpus.entries import Entry, Problems
from rst_coherence.errors import InputError
from rst_coherence.evaluation.answers import Answers, Runs, fits_scale
from rst_coherence.evaluation.metrics import METRICS, leading_metric
from rst_coherence.evaluation.probes import ProbeResult, make_changes, run_probes
from rst_coherence.evaluation.rated_table import RatedTable
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.results import Inputs, Study
from rst_coherence.evaluation.settings import StatisticsSettings
from rst_coherence.evaluation.study import summarise
from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring.score import Rater, Score
from rst_coherence.scoring.scorer import plain_scores

_TEXTS_PER_BATCH = 64


@dataclass(frozen=True)
class Measured:
    """`study` is None for unrated texts. `probes` is by model, and then by probe."""

    study: Study | None
    probes: dict[str, dict[str, ProbeResult]]
    notes: list[str]


def measure(
    table: RatedTable,
    models: Sequence[str],
    columns: Sequence[str],
    probe_texts: int,
    open_rater: Callable[[str], Rater],
) -> Measured:
    if clashes := set(models) & set(columns):
        raise InputError(f"{min(clashes)} is both a model and a column; rename the column.")
    if models and not any(entry.text.strip() for entry in table.entries):
        raise InputError(f"{table.about.name} has no texts to score; name them with --text-column.")
    if table.kind != "unrated" and len({entry.rating for entry in table.entries}) < 2:
        raise InputError(
            f"Every rating in {table.about.name} is the same, so none can be agreed with."
        )
    changes = make_changes([e.text for e in table.entries], probe_texts) if probe_texts else []
    if probe_texts and not changes:
        raise InputError("Probes need texts of three sentences or more.")
    scores, probes, notes = {}, {}, []
    for name in dict.fromkeys(models):
        rater = open_rater(name)
        notes += [f"{name}: {note}" for note in (rater.note, rater.training_note) if note]
        if table.kind != "unrated":
            scores[name] = _scores(rater, name, table.entries)
        if changes:
            probes[name] = run_probes(partial(plain_scores, rater), changes)
    if table.kind == "unrated":
        return Measured(None, probes, notes)
    scores |= {name: [entry.others[name] for entry in table.entries] for name in columns}
    ratings = table.ratings
    runs = {name: Runs(name, _answers(values, ratings)) for name, values in scores.items()}
    are_pairs = table.kind == "pairs"
    lead = "pair_accuracy" if are_pairs else leading_metric(ratings, are_classes=False)
    inputs, metrics = Inputs(corpus=table.about), [lead] if are_pairs else list(METRICS)
    study = summarise(ratings, runs, StatisticsSettings(), inputs, lead, metrics)
    study.evaluation = "table"
    return Measured(study, probes, notes)


def _scores(rater: Rater, name: str, entries: Sequence[Entry]) -> list[float]:
    texts, console = list(dict.fromkeys(entry.text for entry in entries)), Console(stderr=True)
    found: dict[str, Score | Failure] = {}
    starts = range(0, len(texts), _TEXTS_PER_BATCH)
    for start in track(
        starts, "Scoring", console=console, transient=True, disable=not console.is_terminal
    ):
        batch = texts[start : start + _TEXTS_PER_BATCH]
        found.update(zip(batch, rater.rate(batch), strict=True))
    problems, scores = Problems(), []
    for entry in entries:
        if isinstance(result := found[entry.text], Failure):
            problems.add(entry.place, f"{name} cannot score it: {result.detail or result.reason}")
        else:
            scores.append(result.score)
    problems.raise_any()
    return scores


def _answers(values: Sequence[float], ratings: Ratings) -> Answers:
    scores = np.array(values)
    return Answers(scores=scores[None], is_on_scale=fits_scale(scores, ratings))
