"""code.json: for each stage and variant, a hash of its code and of its other inputs.

dvc.yaml makes each stage depend on its own entry, so an edit reruns exactly what it reaches.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rst_coherence.features.pretrained import local_files
from rst_coherence.models.family import (
    ENCODINGS,
    WORD_VECTORS,
    family_module,
    family_of,
    run_modules,
)
from rst_coherence.models.settings import Variant
from rst_coherence.parsers.interface import backend_modules
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.code import reach
from rst_coherence.storage.files import file_sha256

CODE_FILE = "code.json"
_VERSION = 2


class Dependencies:
    """`content` is the file's. `outside` has the user's own files, of which DVC knows nothing."""

    def __init__(self, settings: Settings, root: Path) -> None:
        self._root, self.outside = root.resolve(), set[Path]()
        variants = [settings.variant(name) for name in settings.variants]
        exported = settings.variant(settings.export.variant)
        parser = backend_modules(settings.parser)
        titles = [family_module(variant.family) for variant in variants]
        encodes, looks_up = bool(settings.needing(ENCODINGS)), bool(settings.needing(WORD_VECTORS))
        encoder = local_files(settings.encoder.name, root) if encodes else []
        others = [Path(other.path) for other in settings.corpus.others.values()]
        stages = {
            "ingest": self._entry(_step("ingest"), others, columns=settings.score_columns()),
            "punctuation": self._entry(_step("punctuation")),
            "parse": self._entry(["flows.parse", *parser]),
            "serialise": self._entry(_step("serialise")),
            "vectors": self._entry(_step("vectors"), needed=looks_up),
            "encode": self._entry(["flows.encode"], encoder, needed=encodes),
            "inputs": self._entry(["pipeline.inputs", *titles]),
            "export": self._variant(exported, "flows.export", *parser),
            "aggregate": self._entry([*_step("aggregate"), *titles]),
            "report": self._entry(["flows.report", *titles]),
        }
        trained = {variant.name: self._variant(variant, "flows.train") for variant in variants}
        self.content: dict[str, Any] = {"version": _VERSION, "stages": stages, "variants": trained}

    def _variant(self, variant: Variant, *modules: str) -> dict[str, Any]:
        code = [*modules, family_module(variant.family), *run_modules(variant)]
        return self._entry(code, family_of(variant).outside_files(variant))

    def _entry(
        self, modules: list[str], files: Iterable[Path] = (), **facts: Any
    ) -> dict[str, Any]:
        found = reach(*modules, root=self._root)
        ours = ("rst_coherence/", "pipeline/", "flows/")
        self.outside |= {path for key, path in found.files.items() if not key.startswith(ours)}
        entry = {"code": fingerprint(found.hashes)[:16], **facts}
        if present := [self._root / path for path in files if (self._root / path).is_file()]:
            self.outside.update(present)
            entry["files"] = fingerprint([file_sha256(path) for path in present])[:16]
        return entry


def _step(name: str) -> list[str]:
    return ["flows.steps", f"pipeline.{name}"]
