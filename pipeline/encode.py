"""Reads data/trees.parquet; writes data/vectors/extended.parquet, empty if no row reads it."""

from contextlib import suppress
from typing import Any

from pipeline.fan_out import FanOut, Work
from pipeline.paths import Paths
from rst_coherence.compute.devices import resolve_device
from rst_coherence.corpus.document_table import read_documents
from rst_coherence.errors import InputError
from rst_coherence.features.encodings.encoder import Encoder, Units, describe_encoder
from rst_coherence.features.encodings.table import ENCODINGS, Encoding
from rst_coherence.models import family
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.cache import Cache, fingerprint
from rst_coherence.storage.code import code_fingerprint


def encode(settings: Settings, paths: Paths, fan_out: FanOut) -> dict[str, Any]:
    cache = Cache(paths.cache("encodings"))
    with suppress(InputError):  # after `dvc pull` there is an output, but no cache
        for row in ENCODINGS.read_rows(paths.encodings):
            if row["key"] and cache.get(row["key"]) is None:
                cache.put(row["key"], Encoding.from_row(row).to_bytes())
    if not settings.needing(family.ENCODINGS):
        ENCODINGS.write_rows(paths.encodings, [], {})
        return {"encoder": "not needed"}
    device = resolve_device(settings.device)
    about = describe_encoder(settings.encoder) | {"device": device}
    identity = fingerprint(about, code_fingerprint(Encoder.__module__))

    def key(units: Units) -> str:
        return fingerprint(identity, units.text, units.sentences, units.edus)

    def keep(units: Units, entry: bytes) -> None:
        cache.put(key(units), entry)

    documents = [Units.of(document) for document in read_documents(paths.trees)]
    distinct = dict.fromkeys(documents)
    todo = [units for units in distinct if cache.get(key(units)) is None]
    job = Encoder(settings.encoder, about["revision"], device)
    threads = None if device == "cpu" else 1  # several workers would each try to fill a GPU
    fan_out(Work("documents", job, todo, keep, len(distinct) - len(todo), 4, threads))
    keys = map(key, documents)
    rows = (Encoding.from_bytes(cache.require(k)).to_row() | {"key": k} for k in keys)
    ENCODINGS.write_rows(paths.encodings, rows, about)
    return {"documents": len(documents), "encoded anew": len(todo), "encoder": about["name"]}
