"""Reads data/trees.parquet; writes data/vectors/extended.parquet, empty if no variant reads it."""

from contextlib import suppress
from typing import Any

from pipeline.paths import Paths
from pipeline.work import Work
from rst_coherence.compute.devices import resolve_device
from rst_coherence.corpus.document_table import read_documents
from rst_coherence.errors import InputError
from rst_coherence.features.encodings.encoder import Encoder, Units, as_used, describe_encoder
from rst_coherence.features.encodings.table import ENCODINGS, Encoding
from rst_coherence.models import family
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.cache import Cache, fingerprint
from rst_coherence.storage.code import code_fingerprint


class EncodeStage:
    def __init__(self, settings: Settings, paths: Paths) -> None:
        self._paths = paths
        self._cache, self._encoded_anew = Cache(paths.cache("encodings")), 0
        with suppress(InputError):  # after `dvc pull` there is an output, but no cache
            for row in ENCODINGS.read_rows(paths.encodings):
                if row["key"]:
                    self._cache.restore(row["key"], Encoding.from_row(row).to_bytes())
        self._is_needed = bool(settings.needing(family.ENCODINGS))
        if self._is_needed:
            self._documents = [Units.of(document) for document in read_documents(paths.trees)]
            self._device = resolve_device(settings.device)
            self._encoder = as_used(settings.encoder, self._device)
            self._about = describe_encoder(self._encoder) | {"device": self._device}
            self._identity = fingerprint(self._about, code_fingerprint(Encoder.__module__))

    def documents_to_encode(self) -> Work | None:
        if not self._is_needed:
            return None
        job = Encoder(self._encoder, self._about["revision"], self._device)
        todo, done = self._cache.missing(self._documents, self._key)
        self._encoded_anew = len(todo)
        return Work("documents", job, todo, self._keep, done, chunk_size=4, device=self._device)

    def write_encodings(self) -> dict[str, Any]:
        if not self._is_needed:
            ENCODINGS.write_rows(self._paths.encodings, [], {})
            return {"encoder": "not needed"}
        keys = map(self._key, self._documents)
        rows = (Encoding.from_bytes(self._cache.require(k)).to_row() | {"key": k} for k in keys)
        ENCODINGS.write_rows(self._paths.encodings, rows, self._about)
        counts = {"documents": len(self._documents), "encoded anew": self._encoded_anew}
        return counts | {"encoder": self._about["name"]}

    def _key(self, units: Units) -> str:
        return fingerprint(self._identity, units.text, units.sentences, units.edus)

    def _keep(self, units: Units, entry: bytes) -> None:
        self._cache.put(self._key(units), entry)
