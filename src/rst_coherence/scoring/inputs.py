"""A model's inputs for new texts, from sources that are checked to be those it was trained on."""

from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from rst_coherence.compute.user_code import UserCode
from rst_coherence.corpus.document import Document
from rst_coherence.errors import InputError
from rst_coherence.models.family import ENCODINGS, WORD_VECTORS, family_of
from rst_coherence.scoring.bundle import CODE, Manifest
from rst_coherence.storage.files import file_sha256
from rst_coherence.storage.section import NO_PATH

Source = Callable[[Sequence[Document]], Any]


def open_inputs(manifest: Manifest, folder: Path, device: str) -> Source:
    variant = manifest.variant
    family = family_of(variant)
    for path, checksum in manifest.outside_files.items():
        if not Path(path).is_file() or file_sha256(Path(path)) != checksum:
            raise _changed(folder, "a file", path)
    if target := family.user_class(variant):
        code = UserCode.find(target, str(folder), folder / CODE)
        return lambda documents: code
    if measure := family.measure(variant):
        job = resolve_name(measure)(variant)
        return lambda documents: job([document.text for document in documents])
    if family.needs == WORD_VECTORS:
        return _word_vectors(manifest, folder)
    if family.needs == ENCODINGS:
        return _encodings(manifest, folder, device)
    if family.needs:
        raise InputError(
            f"{folder} reads {family.needs.path}, which cannot be made for new texts. Say how in "
            "rst_coherence/scoring/inputs.py, or export another variant."
        )
    return lambda documents: None


def _word_vectors(manifest: Manifest, folder: Path) -> Source:
    from rst_coherence.features.vectors.sources import describe_vectors, lookup_vectors

    settings = manifest.vectors
    if settings.path != NO_PATH:  # a relative path was written from the workspace
        settings = settings.model_copy(update={"path": str(folder.parent / settings.path)})
    expected = manifest.vectors_fingerprint
    if expected and describe_vectors(settings)["fingerprint"] != expected:
        raise _changed(folder, "the word vectors", settings.path)

    def look_up(documents: Sequence[Document]) -> Any:
        units = (u for d in documents for u in (*d.edu_words, *(s.words for s in d.sentences)))
        return lookup_vectors((word for unit in units for word in unit), settings)

    return look_up


def _encodings(manifest: Manifest, folder: Path, device: str) -> Source:
    from rst_coherence.features.encodings.encoder import Encoder, Units, describe_encoder

    settings, revision = manifest.encoder, manifest.encoder_revision
    if revision is None:  # a folder, not a published model
        path = folder.parent / settings.name
        settings = settings.model_copy(update={"name": str(path)})
        if (
            not path.is_dir()
            or describe_encoder(settings)["fingerprint"] != manifest.encoder_fingerprint
        ):
            raise _changed(folder, "the encoder", path)
    encoder = Encoder(settings, revision, device)
    return lambda documents: [encoder.encode(Units.of(document)) for document in documents]


def _changed(folder: Path, what: str, path: object) -> InputError:
    return InputError(
        f"{folder} needs {what} that it was trained with, in {path}. That is missing or has "
        "changed; restore it, or train again."
    )
