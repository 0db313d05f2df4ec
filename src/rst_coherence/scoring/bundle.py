"""An exported model's folder."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from rst_coherence.errors import InputError
from rst_coherence.features.encodings.settings import EncoderSettings
from rst_coherence.features.pretrained import ENCODER_CODE
from rst_coherence.features.vectors.settings import VectorSettings
from rst_coherence.models.learner import Weights
from rst_coherence.models.settings import Variant
from rst_coherence.parsers.settings import ParserSettings
from rst_coherence.storage.cache import code_fingerprint
from rst_coherence.storage.files import read_text, replacing, write_json
from rst_coherence.storage.section import Section
from rst_coherence.text.settings import PunctuationSettings

VERSION = 1
PARSER_WEIGHTS = "parser.safetensors"
_MANIFEST, _WEIGHTS = "model.json", "weights.safetensors"


class Manifest(Section):
    """All that is needed to treat a new text as the training texts were treated."""

    version: int = VERSION
    name: str
    variant: Variant
    seeds: int
    temperature: float
    training_documents: int
    corpus: dict[str, Any]
    text_column: str
    id_column: str | None
    punctuation: PunctuationSettings
    parser: ParserSettings
    parser_identity: dict[str, str]
    vectors: VectorSettings
    encoder: EncoderSettings
    encoder_revision: str | None
    encoder_fingerprint: str
    code: str


def scoring_code(variant: Variant) -> str:
    """A fingerprint of the code between a text and its score."""
    steps = ("text", "parsers/builtin", "features/encodings", f"models/{variant.family}")
    return code_fingerprint(*steps, *ENCODER_CODE)[:16]


def write_bundle(folder: Path, manifest: Manifest, members: list[Weights]) -> None:
    tensors = {
        f"{seed}/{name}": np.ascontiguousarray(value)
        for seed, weights in enumerate(members)
        for name, value in weights.items()
    }
    with replacing(folder / _WEIGHTS) as temporary:
        temporary.write_bytes(save(tensors))
    write_json(folder / _MANIFEST, manifest.model_dump())


def read_bundle(folder: Path) -> tuple[Manifest, list[Weights]]:
    if not (folder / _MANIFEST).is_file():
        raise InputError(
            f"There is no exported model in {folder}. `dvc repro` makes one in a workspace's "
            "model folder; from elsewhere, name that folder with --model."
        )
    try:
        content = json.loads(read_text(folder / _MANIFEST))
        if content["version"] > VERSION:
            raise InputError(f"{folder} was exported by a later release; upgrade rst-coherence.")
        manifest = Manifest.model_validate(content)
        members: list[Weights] = [{} for _ in range(manifest.seeds)]
        for key, value in load_file(folder / _WEIGHTS).items():
            seed, _, name = key.partition("/")
            members[int(seed)][name] = value
    except (ValueError, LookupError, TypeError, OSError, SafetensorError):
        raise InputError(f"The model in {folder} is damaged; copy or export it again.") from None
    return manifest, members
