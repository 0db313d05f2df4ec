"""Reads the variants' predictions; writes results/metrics.json, statistics.json and plots."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pipeline.paths import Paths
from rst_coherence.corpus.document import LABEL_NAMES
from rst_coherence.corpus.document_table import DOCUMENTS
from rst_coherence.corpus.table import CORPUS
from rst_coherence.evaluation.comparisons import MAJORITY
from rst_coherence.evaluation.protocol import FOLD_COLUMNS, make_folds
from rst_coherence.evaluation.runs import evaluated_rows
from rst_coherence.evaluation.study import majority_runs, read_runs, summarise
from rst_coherence.features.encodings.table import ENCODINGS
from rst_coherence.features.vectors.table import VECTORS
from rst_coherence.parsers.table import PARSES
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import file_sha256, write_json

_DVC_METRICS = ("accuracy", "f1_weighted", "f1_macro")


def aggregate(settings: Settings, paths: Paths) -> dict[str, Any]:
    # A removed variant's file would stay in the folder, and so in this stage's hash.
    listed = {paths.predictions(name) for name in settings.variants}
    for stale in set(paths.predictions("*").parent.glob("*.parquet")) - listed:
        stale.unlink()
    ratings = DOCUMENTS.read(paths.trees, FOLD_COLUMNS).to_pydict()
    folds = make_folds(ratings, settings.evaluation, settings.train.domains == "separate")
    rows, labels = evaluated_rows(folds), np.array(ratings["label"], np.int8)
    runs = {MAJORITY: majority_runs(labels, folds)}
    runs |= {name: read_runs(paths.predictions(name), len(rows)) for name in settings.variants}
    study = summarise(labels[rows], np.array(ratings["domain"])[rows], runs, settings.statistics)
    study["evaluation"] = settings.evaluation
    study["inputs"] = {
        "corpus": CORPUS.about(paths.corpus),
        "parser": PARSES.about(paths.parses)["parser"],
        "vectors": VECTORS.about(paths.vectors("paper")),
        "encoder": ENCODINGS.about(paths.vectors("extended")),
        "trees": file_sha256(paths.trees),
    }
    write_json(paths.results / "statistics.json", study)
    scored = {name: row for name, row in study["rows"].items() if row["cells"]}
    metrics = {
        name: {d: {m: cell[m]["mean"] for m in _DVC_METRICS} for d, cell in row["cells"].items()}
        for name, row in scored.items()
    }
    write_json(paths.results / "metrics.json", metrics)
    write_json(
        paths.results / "details.json", {name: _details(row) for name, row in scored.items()}
    )
    _write_plots(paths, scored)
    return {"variants": len(settings.variants), "documents": len(rows)}


def _details(row: Mapping[str, Any]) -> dict[str, Any]:
    """By domain: each 95% interval's half-width over seeds, and the scores of each class."""
    details: dict[str, Any] = {}
    for domain, cells in row["cells"].items():
        margins = {metric: cells[metric]["seed_margin"] for metric in _DVC_METRICS}
        details[domain] = {"seed_margin": margins} if row["seeds"] > 1 else {}
    for domain, classes in row["classes_by_domain"].items():
        for measure, values in classes.items():
            details[domain][measure] = dict(zip(LABEL_NAMES, values, strict=True))
            average = details["average"].setdefault(measure, dict.fromkeys(LABEL_NAMES, 0))
            for label, value in zip(LABEL_NAMES, values, strict=True):
                average[label] += value / len(row["classes_by_domain"])
    return details


def _write_plots(paths: Paths, rows: Mapping[str, Any]) -> None:
    averages, classes = [], []
    for name, row in rows.items():
        cells = row["cells"]["average"]
        margins = {f"{metric}_seed_margin": cells[metric]["seed_margin"] for metric in _DVC_METRICS}
        averages.append(
            {"variant": name, **{m: cell["mean"] for m, cell in cells.items()}, **margins}
        )
        for index, label in enumerate(LABEL_NAMES):
            scores = {measure: values[index] for measure, values in row["classes"].items()}
            classes.append({"row": f"{name}: {label}", "variant": name, "class": label, **scores})
    write_json(paths.results / "plots/average.json", averages)
    write_json(paths.results / "plots/classes.json", classes)
