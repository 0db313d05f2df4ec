"""Reads data/parses.parquet; writes data/trees.parquet, without the documents that failed."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pipeline.paths import Paths
from rst_coherence.corpus.build import build_document
from rst_coherence.corpus.document import Document
from rst_coherence.corpus.document_table import write_documents
from rst_coherence.corpus.rating_fields import RATING_FIELDS
from rst_coherence.parsers.table import PARSES
from rst_coherence.settings.schema import Settings
from rst_coherence.trees.json_format import read_json


def serialise(settings: Settings, paths: Paths) -> dict[str, Any]:
    counts: Counter[str] = Counter()
    splitter = PARSES.about(paths.parses).get("sentences", "punkt")  # format 1 had no other

    def documents() -> Iterator[Document]:
        for row in PARSES.read_rows(paths.parses):
            if row["tree"] is not None:
                rating = {name: row[name] for name, _ in RATING_FIELDS}
                document = build_document(row["text"], read_json(row["tree"]), splitter, **rating)
                counts.update(documents=1, edus=len(document.tree.edus))
                yield document

    write_documents(paths.trees, documents())
    return dict(counts)
