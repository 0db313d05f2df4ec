"""Reads data/trees.parquet; writes data/vectors/paper.parquet, empty if no variant reads it."""

from collections import Counter
from typing import Any

from pipeline.paths import Paths
from rst_coherence.corpus.document_table import read_documents
from rst_coherence.errors import InputError
from rst_coherence.features.vectors.sources import describe_vectors, lookup_vectors
from rst_coherence.features.vectors.table import VECTORS, write_vectors
from rst_coherence.models.family import WORD_VECTORS
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import write_json


def vectors(settings: Settings, paths: Paths) -> dict[str, Any]:
    if not settings.needing(WORD_VECTORS):
        VECTORS.write_rows(paths.word_vectors, [], {})
        write_json(paths.stage_metrics("vectors"), {"words": 0})
        return {"word vectors": "not needed"}
    counts: Counter[str] = Counter()
    for document in read_documents(paths.trees):
        counts.update(word.lower() for sentence in document.sentences for word in sentence.words)
        counts.update({word.lower(): 0 for words in document.edu_words for word in words})
    found = lookup_vectors(counts, settings.vectors)
    if not found.words:
        raise InputError(f"{settings.vectors.path} has a vector for no word of the corpus.")
    write_vectors(paths.word_vectors, found, describe_vectors(settings.vectors))
    metrics = {
        "words": len(counts),
        "word_coverage": 100 * len(found.words) / len(counts),
        "token_coverage": 100 * sum(counts[word] for word in found.words) / counts.total(),
    }
    write_json(paths.stage_metrics("vectors"), metrics)
    return metrics
