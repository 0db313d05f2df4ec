"""Reads results/statistics.json and the trees; writes report.html, its tables and its figures."""

from collections.abc import Mapping
from typing import Any

from pipeline.paths import Paths
from rst_coherence.corpus.document_table import DOCUMENTS, read_documents
from rst_coherence.evaluation.protocol import FOLD_COLUMNS, make_folds
from rst_coherence.evaluation.runs import evaluated_rows
from rst_coherence.evaluation.study import read_study
from rst_coherence.parsers.table import PARSES
from rst_coherence.report import corpus, published, results
from rst_coherence.report.figures import draw_figures
from rst_coherence.report.page import render_page
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import write_text


def report(settings: Settings, paths: Paths) -> dict[str, Any]:
    study = read_study(paths.results / "statistics.json")
    columns = ["domain", "split", "label", "failure", "parsed_unrepaired"]
    parses = list(PARSES.read_rows(paths.parses, columns))
    model, errors = _worst_errors(study, paths)
    survey = corpus.survey_trees(read_documents(paths.trees), set(errors))
    tables = [
        results.metric_table(study, "accuracy", "table1_accuracy", "Table 1. Accuracy"),
        results.metric_table(study, "f1_weighted", "table2_f1_weighted", "Table 2. Weighted F1"),
        results.metric_table(study, "f1_macro", "f1_macro", "Macro F1"),
        results.metric_table(study, "kappa", "kappa", "Quadratic weighted kappa"),
        *results.comparison_tables(study),
        results.class_table(study),
        results.model_table(study),
        corpus.parse_table(parses, published.is_gcdc(study)),
        corpus.failure_table(parses),
        survey.table(),
    ]
    for table in tables:
        for suffix, text in (
            ("csv", table.to_csv()),
            ("md", table.to_markdown()),
            ("tex", table.to_latex()),
        ):
            write_text(paths.results / f"tables/{table.name}.{suffix}", text)
    write_text(paths.results / "tables/all_metrics.csv", results.long_table(study).to_csv())

    figures = draw_figures(study, survey)
    (paths.results / "figures").mkdir(exist_ok=True)
    for name, formats in figures.items():
        for suffix, content in formats.items():
            (paths.results / f"figures/{name}.{suffix}").write_bytes(content)

    page = render_page(
        study,
        settings,
        tables={table.name: table for table in tables},
        figures=figures,
        differences=published.is_gcdc(study)
        and published.differences(study, settings, len(parses)),
        examples=survey.examples,
        errors=[(model, survey.wanted[row], predicted) for row, predicted in errors.items()],
    )
    write_text(paths.results / "report.html", page)
    return {}


def _worst_errors(study: Mapping[str, Any], paths: Paths) -> tuple[str, dict[int, float]]:
    """The most accurate model's title, and its mean prediction for its worst rows of the trees."""
    scored = (row for row in study["rows"].values() if row["cells"])
    best = max(scored, key=lambda row: row["cells"]["average"]["accuracy"]["mean"])
    ratings = DOCUMENTS.read(paths.trees, FOLD_COLUMNS).to_pydict()
    rows = evaluated_rows(make_folds(ratings, study["evaluation"]))
    return best["title"], {int(rows[at]): predicted for at, predicted in best["worst_errors"]}
