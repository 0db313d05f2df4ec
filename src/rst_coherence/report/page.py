"""report.html, one file that needs no network, and the same tables as files."""

import base64
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import DictLoader, Environment, StrictUndefined

from rst_coherence.corpus.document import LABEL_NAMES
from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.results import Study
from rst_coherence.report import results
from rst_coherence.report.answer import answer
from rst_coherence.report.chart import standings
from rst_coherence.report.key import key
from rst_coherence.report.layout import pieces
from rst_coherence.report.summary import cautions, sources
from rst_coherence.report.table import Table, as_csv
from rst_coherence.report.wording import PROTOCOLS, bracketed, number, on_its_scale
from rst_coherence.storage.files import write_text
from rst_coherence.trees.outline import TREE_CSS, TREE_KEY


def write_report(
    folder: Path,
    study: Study,
    more_tables: Iterable[Table],
    provenance: Mapping[str, Mapping[str, str]],
    notes: Iterable[str] = (),
    **of_a_study: Any,
) -> None:
    """`of_a_study` has what only a workspace can show: figures, trees and mistakes."""
    sections = {
        "by_class": [*results.class_metric_tables(study)],
        "by_score": [*results.score_tables(study), results.domain_table(study)],
        "transfer": [*results.transfer_tables(study)],
        "comparisons": [*results.comparison_tables(study)],
        "other": [results.class_table(study), results.model_table(study), *more_tables],
    }
    tables = {table.name: table for section in sections.values() for table in section}
    for table in tables.values():
        if table.rows or table.name == "failures":
            table.write(folder / "tables")
    write_text(folder / "tables/all_metrics.csv", as_csv(results.all_metrics(study)))
    write_text(folder / "tables/all_comparisons.csv", as_csv(results.all_comparisons(study)))
    page = render(
        "page.html",
        style=_beside("page.css") + TREE_CSS,
        script=_beside("page.js"),
        tree_key=TREE_KEY,
        study=study,
        lead=METRICS[study.lead],
        protocol=PROTOCOLS[study.evaluation],
        sources=sources(study),
        answer=answer(study),
        standings=standings(study),
        key=key(study),
        cautions=[*cautions(study), *notes],
        sections=sections,
        tables=tables,
        class_names=LABEL_NAMES,
        provenance=provenance,
        more=of_a_study,
    )
    write_text(folder / "report.html", page)


def render(template: str, **values: Any) -> str:
    loader = DictLoader({n: _beside(n) for n in ("page.html", "parts.html", "findings.html")})
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.globals.update(
        pieces=pieces, number=number, bracketed=bracketed, on_its_scale=on_its_scale
    )
    return environment.get_template(template).render(values)


def _beside(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")
