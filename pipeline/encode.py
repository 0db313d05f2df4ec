"""Reads data/trees.parquet; writes data/vectors/extended.parquet."""

from typing import Any

from pipeline.fan_out import FanOut, Work
from pipeline.paths import Paths
from rst_coherence.corpus.document_table import read_documents
from rst_coherence.features.encodings.encoder import Encoder, Units, describe_encoder
from rst_coherence.features.encodings.table import ENCODINGS, Encoding
from rst_coherence.features.pretrained import ENCODER_CODE
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.cache import Cache, code_fingerprint, fingerprint


def encode(settings: Settings, paths: Paths, fan_out: FanOut) -> dict[str, Any]:
    about = describe_encoder(settings.encoder)
    identity = fingerprint(about, code_fingerprint("features/encodings", *ENCODER_CODE))
    cache = Cache(paths.cache("encodings"))

    def key(units: Units) -> str:
        return fingerprint(identity, units.text, units.sentences, units.edus)

    def keep(units: Units, entry: bytes) -> None:
        cache.put(key(units), entry)

    documents = [Units.of(document) for document in read_documents(paths.trees)]
    distinct = dict.fromkeys(documents)
    todo = [units for units in distinct if cache.get(key(units)) is None]
    job = Encoder(settings.encoder, about["revision"])
    fan_out(Work("documents", job, todo, keep, len(distinct) - len(todo), chunk_size=4))
    rows = (Encoding.from_bytes(cache.require(key(units))).to_row() for units in documents)
    ENCODINGS.write_rows(paths.vectors("extended"), rows, about)
    return {"documents": len(documents), "encoder": about["name"]}
