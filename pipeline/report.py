"""Reads the statistics, trees and predictions; writes report.html, its tables and its figures."""

from typing import Any

from pipeline.paths import Paths
from rst_coherence.corpus.document_table import DOCUMENTS, read_documents
from rst_coherence.evaluation.probes import make_changes, run_probes
from rst_coherence.evaluation.protocol import evaluated_indices, make_folds
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.results import read_study
from rst_coherence.models.learner import Indices
from rst_coherence.parsers.table import PARSES
from rst_coherence.report import corpus, published
from rst_coherence.report.figures import draw_figures
from rst_coherence.report.mistakes import draw, find_mistakes
from rst_coherence.report.page import write_report
from rst_coherence.report.provenance import provenance
from rst_coherence.report.results import probe_table
from rst_coherence.report.table import Table
from rst_coherence.report.wording import best_first
from rst_coherence.settings.schema import Settings


def report(settings: Settings, paths: Paths) -> dict[str, Any]:
    study, show_text = read_study(paths.results / "statistics.json"), settings.report.show_text
    columns = ["domain", "split", "label", "failure", "parsed_unrepaired"]
    parses = list(PARSES.read_rows(paths.parses, columns))
    survey, ratings = corpus.TreeSurvey(read_documents(paths.trees)), Ratings.read(paths.trees)
    folds, is_gcdc = make_folds(ratings, settings.evaluation), published.is_gcdc(study)
    tables = [corpus.parse_table(parses, is_gcdc), corpus.failure_table(parses), survey.table()]
    if settings.report.probes:
        title = study.variants[settings.export.variant].title
        tables.append(_probed(settings, paths, evaluated_indices(folds), title))
    predictions = {
        model.title: paths.predictions(name)
        for name, model in best_first(study).items()
        if model.variant and model.cells
    }
    figures, narrow_figures = draw_figures(study, survey)
    (paths.results / "figures").mkdir(exist_ok=True)
    for name, formats in figures.items():
        for suffix, content in formats.items():
            (paths.results / f"figures/{name}.{suffix}").write_bytes(content)
    write_report(
        paths.results,
        study,
        tables,
        provenance(study, settings),
        settings=settings,
        figures=figures,
        narrow_figures=narrow_figures,
        differences=published.differences(study, len(parses)) if is_gcdc else [],
        examples=[(d, draw(d, show_text)) for _, d in sorted(survey.examples.items())],
        mistakes=find_mistakes(predictions, ratings, folds, read_documents(paths.trees), show_text),
    )
    return {}


def _probed(settings: Settings, paths: Paths, indices: Indices, title: str) -> Table:
    """The exported model, on the evaluated texts."""
    from rst_coherence.scoring.scorer import open_rater, plain_scores

    texts = DOCUMENTS.read(paths.trees, ["text"])["text"].take(indices).to_pylist()
    changes = make_changes(texts, settings.report.probes, settings.statistics.seed)
    rater = open_rater(paths.model, trust_code=True)
    return probe_table({title: run_probes(lambda batch: plain_scores(rater.rate(batch)), changes)})
