"""Word vectors from whichever source the settings choose."""

from collections.abc import Iterable
from pathlib import Path

from rst_coherence.errors import InputError, SettingsError
from rst_coherence.features.pretrained import MINILM, MINILM_REVISION, encoder_folder
from rst_coherence.features.vectors.derived import derive_vectors
from rst_coherence.features.vectors.download import download_glove
from rst_coherence.features.vectors.glove import check_glove, read_glove
from rst_coherence.features.vectors.settings import VectorSettings
from rst_coherence.features.vectors.table import WordVectors
from rst_coherence.storage.files import file_sha256
from rst_coherence.storage.section import NO_PATH


def lookup_vectors(words: Iterable[str], settings: VectorSettings) -> WordVectors:
    """Vectors for the lower-case forms of these words, where the source has them."""
    vocabulary = sorted({word.lower() for word in words})
    if settings.source == "glove":
        return read_glove(glove_file(settings), vocabulary)
    return derive_vectors(vocabulary)


def describe_vectors(settings: VectorSettings) -> dict[str, str]:
    if settings.source == "glove":
        path = glove_file(settings)
        return {"source": "glove", "name": path.name, "fingerprint": file_sha256(path)}
    return {"source": "encoder", "name": f"derived from {MINILM}", "fingerprint": MINILM_REVISION}


def check_vectors(settings: VectorSettings, fetch: bool = True) -> None:
    """Make sure of the source. A download that the settings ask for is made only with `fetch`."""
    if settings.source == "glove":
        if fetch or settings.path != NO_PATH or not settings.download:
            check_glove(glove_file(settings))
    elif settings.path != NO_PATH or settings.download:
        raise SettingsError(
            "vectors.path or vectors.download is set, but vectors.source is encoder. Set the "
            f"source to glove, or put them back to {NO_PATH} and false."
        )
    else:
        encoder_folder(MINILM)


def glove_file(settings: VectorSettings) -> Path:
    if settings.path == NO_PATH and settings.download:
        return download_glove()
    if settings.path == NO_PATH or not Path(settings.path).is_file():
        raise InputError(
            f"There is no GloVe file at {settings.path}. Set vectors.path to glove.42B.300d.txt "
            "or its zip (https://nlp.stanford.edu/projects/glove/), or leave it at "
            f"{NO_PATH} and set vectors.download to true to fetch the 1.9 GB zip."
        )
    return Path(settings.path)
