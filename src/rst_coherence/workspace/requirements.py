"""What the settings need from outside the workspace, checked without any long work."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from rst_coherence.corpus.read import read_corpus, require_both_splits
from rst_coherence.corpus.settings import DEMO_PATH
from rst_coherence.errors import InputError, RstCoherenceError
from rst_coherence.features.pretrained import encoder_folder
from rst_coherence.features.vectors.sources import check_vectors
from rst_coherence.parsers.interface import check_parser
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.section import NO_PATH


def unmet_requirements(settings: Settings, fetch_glove: bool) -> dict[str, str | None]:
    """For each requirement, what is wrong and how to mend it, or None."""
    vectors = settings.vectors
    later = vectors.source == "glove" and vectors.download and not fetch_glove
    source = vectors.source + ", fetched by `dvc repro`" * later
    checks: dict[str, Callable[[], object]] = {
        f"corpus ({settings.corpus.path})": lambda: _check_corpus(settings),
        f"parser ({settings.parser.backend})": lambda: _check_parser(settings),
        f"word vectors ({source})": lambda: check_vectors(vectors, fetch_glove),
        f"encoder ({settings.encoder.name})": lambda: encoder_folder(settings.encoder.name),
    }
    if any(settings.variant(name).train.device == "cuda" for name in settings.variants):
        trainer = import_module("rst_coherence.models.paper.torch_trainer")
        checks["device (cuda)"] = lambda: trainer.require_device("cuda")
    return {name: _fault(check) for name, check in checks.items()}


def _fault(check: Callable[[], object]) -> str | None:
    try:
        check()
    except RstCoherenceError as error:
        return str(error)
    return None


def _check_corpus(settings: Settings) -> None:
    _require_path("corpus.gcdc.yelp_reviews", settings.corpus.gcdc.yelp_reviews)
    if settings.corpus.path != DEMO_PATH:
        require_both_splits(read_corpus(settings.corpus), settings.corpus)


def _check_parser(settings: Settings) -> None:
    check_parser(settings.parser)
    _require_path("parser.files.path", settings.parser.files.path)


def _require_path(setting: str, path: str) -> None:
    """DVC depends on it, even when it is not in use."""
    if path != NO_PATH and not Path(path).exists():
        raise InputError(f"{setting}: there is no {path}. Correct it, or set it to {NO_PATH}.")
