"""Reads the corpus at corpus.path; writes data/corpus.parquet."""

from collections import Counter
from typing import Any

from pipeline.paths import Paths
from rst_coherence.corpus.read import read_corpus, require_both_splits
from rst_coherence.corpus.table import CORPUS
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import write_json


def ingest(settings: Settings, paths: Paths) -> dict[str, Any]:
    corpus = read_corpus(settings.corpus)
    require_both_splits(corpus, settings.corpus)
    CORPUS.write_rows(paths.corpus, corpus.rows, corpus.about)
    metrics = dict(sorted(Counter(row["split"] for row in corpus.rows).items()))
    write_json(paths.stage_metrics("ingest"), metrics)
    return {**metrics, "warnings": corpus.warnings}
