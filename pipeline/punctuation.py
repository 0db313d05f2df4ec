"""Reads data/corpus.parquet; writes data/repaired.parquet."""

from collections import Counter
from typing import Any

from pipeline.paths import Paths
from rst_coherence.corpus.table import CORPUS
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import write_json
from rst_coherence.text.punctuation import repair


def punctuation(settings: Settings, paths: Paths) -> dict[str, Any]:
    counts: Counter[str] = Counter()

    def repaired(row: dict[str, Any]) -> dict[str, Any]:
        result = repair(row["text"], settings.punctuation)
        counts.update(documents_changed=int(result.text != row["text"]), **result.counts)
        return row | {"text": result.text}

    rows = map(repaired, CORPUS.read_rows(paths.corpus))
    CORPUS.write_rows(paths.repaired, rows, CORPUS.about(paths.corpus))
    write_json(paths.stage_metrics("punctuation"), counts)
    return dict(counts)
