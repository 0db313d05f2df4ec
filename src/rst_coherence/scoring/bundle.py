"""An exported model's folder."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import model_validator
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from rst_coherence.corpus.table import CorpusAbout
from rst_coherence.errors import InputError
from rst_coherence.features.encodings.settings import EncoderSettings
from rst_coherence.features.vectors.settings import VectorSettings
from rst_coherence.models.family import family_of, run_modules
from rst_coherence.models.learner import Weights
from rst_coherence.models.settings import Variant
from rst_coherence.parsers.interface import backend_modules
from rst_coherence.parsers.settings import ParserSettings
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.code import reach
from rst_coherence.storage.files import file_sha256, read_text, replacing, write_json
from rst_coherence.storage.section import Section
from rst_coherence.text.settings import ADDED_IN_VERSION_2, PunctuationSettings

VERSION = 3
MANIFEST, WEIGHTS, CODE = "model.json", "weights.safetensors", "code"


class Manifest(Section):
    """All that is needed to treat a new text as the training texts were treated."""

    version: int = VERSION
    name: str
    variant: Variant
    seeds: int
    temperature: float
    training_documents: int
    corpus: CorpusAbout
    text_column: str
    id_column: str | None
    punctuation: PunctuationSettings
    parser: ParserSettings
    parser_identity: dict[str, str]
    vectors: VectorSettings
    vectors_fingerprint: str | None = None
    encoder: EncoderSettings
    encoder_revision: str | None = None
    encoder_fingerprint: str | None = None
    outside_files: dict[str, str] = {}
    weights_sha256: str | None = None
    code: str

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, values: Any) -> Any:
        if values.get("version") != 1:
            return values
        return values | {
            "parser": values["parser"] | {"sentences": "punkt"},
            "punctuation": values["punctuation"] | dict.fromkeys(ADDED_IN_VERSION_2, False),
        }

    @property
    def runs_users_code(self) -> bool:
        return bool(self.parser.user_class or family_of(self.variant).user_class(self.variant))


def scoring_code(variant: Variant, parser: ParserSettings) -> str:
    """A fingerprint of the library's code between a text and its score."""
    modules = ["rst_coherence.text.punctuation", "rst_coherence.corpus.build"]
    modules += ["rst_coherence.text.plain"]
    modules += [*run_modules(variant), *backend_modules(parser)]
    return fingerprint(reach(*(m for m in modules if m.startswith("rst_coherence."))).hashes)[:16]


def write_bundle(folder: Path, manifest: Manifest, members: list[Weights]) -> None:
    tensors = {
        f"{seed}/{name}": np.ascontiguousarray(value)
        for seed, weights in enumerate(members)
        for name, value in weights.items()
    }
    with replacing(folder / WEIGHTS) as temporary:
        temporary.write_bytes(save(tensors))
    checksum = {"weights_sha256": file_sha256(folder / WEIGHTS)}
    write_json(folder / MANIFEST, manifest.model_dump() | checksum)


def read_bundle(folder: Path) -> tuple[Manifest, list[Weights]]:
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"There is no exported model in {folder}. `dvc repro` makes one in a workspace's "
            "model folder; from elsewhere, name that folder with --model. The shipped scorer is "
            "named general."
        )
    try:
        content = json.loads(read_text(folder / MANIFEST))
        if content["version"] > VERSION:
            raise InputError(f"{folder} was exported by a later release; upgrade rst-coherence.")
        manifest = Manifest.model_validate(content)
        family_of(manifest.variant)
        members: list[Weights] = [{} for _ in range(manifest.seeds)]
        for key, value in load_file(folder / WEIGHTS).items():
            seed, _, name = key.partition("/")
            members[int(seed)][name] = value
        is_whole = manifest.weights_sha256 in (None, file_sha256(folder / WEIGHTS)) and all(members)
    except (ValueError, LookupError, TypeError, OSError, SafetensorError):
        is_whole = False
    if not is_whole:
        raise InputError(f"The model in {folder} is damaged; copy or export it again.")
    return manifest, members
