"""Reads the corpus at corpus.path; writes data/corpus.parquet and data/columns.parquet."""

from collections import Counter
from typing import Any

from pipeline.paths import Paths
from rst_coherence.corpus.columns import COLUMNS
from rst_coherence.corpus.read import read_corpus, require_both_splits
from rst_coherence.corpus.table import CORPUS
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import write_json


def ingest(settings: Settings, paths: Paths) -> dict[str, Any]:
    columns = settings.score_columns()
    corpus = read_corpus(settings.corpus, columns)
    require_both_splits(corpus, settings.corpus)
    CORPUS.write_rows(paths.corpus, corpus.rows, corpus.about.model_dump())
    scores = (
        {"column": name, "domain": entry.domain, "id": entry.id, "value": entry.others[name]}
        for name in columns
        for entry in corpus.entries
    )
    COLUMNS.write_rows(paths.columns, scores, {})
    metrics = dict(sorted(Counter(entry.split for entry in corpus.entries).items()))
    write_json(paths.stage_metrics("ingest"), metrics)
    return {**metrics, "warnings": corpus.warnings}
