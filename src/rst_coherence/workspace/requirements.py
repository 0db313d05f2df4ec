"""What the settings need from outside the workspace, checked without any long work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from rst_coherence.compute.devices import resolve_device
from rst_coherence.corpus.read import read_corpus, require_both_splits
from rst_coherence.corpus.settings import DEMO_PATH
from rst_coherence.errors import InputError, RstCoherenceError
from rst_coherence.features.encodings.encoder import check_encoder
from rst_coherence.features.vectors.sources import check_vectors
from rst_coherence.models.family import ENCODINGS, WORD_VECTORS, family_of
from rst_coherence.parsers.interface import Opening, backend_of, find_parser_code
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.section import NO_PATH


def unmet_requirements(settings: Settings, fetch_glove: bool) -> dict[str, str | None]:
    """For each requirement, what is wrong and how to mend it, or None. Run it in the workspace."""
    checks: dict[str, Callable[[], object]] = {
        f"corpus ({settings.corpus.path})": partial(_check_corpus, settings),
        f"parser ({settings.parser.backend})": partial(_check_parser, settings),
    }
    vectors = settings.vectors
    if settings.needing(WORD_VECTORS):
        is_later = vectors.source == "glove" and vectors.download and not fetch_glove
        source = f"{vectors.source}, fetched by `dvc repro`" if is_later else vectors.source
        checks[f"word vectors ({source})"] = partial(check_vectors, vectors, fetch_glove)
    elif vectors.path != NO_PATH:
        checks["word vectors (unused)"] = partial(_require_path, "vectors.path", vectors.path)
    if settings.needing(ENCODINGS):
        checks[f"encoder ({settings.encoder.name})"] = partial(check_encoder, settings.encoder)
    faults = {name: _fault(check) for name, check in checks.items()}
    if fault := _fault(partial(resolve_device, settings.device)):
        return faults | {f"device ({settings.device})": fault}
    faults[f"device ({resolve_device(settings.device)})"] = None
    for variant in map(settings.variant, settings.variants):
        family = family_of(variant)
        fault = _fault(partial(family.check, variant, Path()))
        if fault or family.user_class(variant):
            faults[f"variant {variant.name}"] = fault
        elif (device := family.device(variant)) != "cpu" or variant.train.device == "auto":
            faults[f"device ({device})"] = None
    return faults


def _fault(check: Callable[[], object]) -> str | None:
    try:
        check()
    except RstCoherenceError as error:
        return str(error)
    return None


def _check_corpus(settings: Settings) -> None:
    _require_path("corpus.gcdc.yelp_reviews", settings.corpus.gcdc.yelp_reviews)
    columns = settings.score_columns()
    if settings.corpus.path != DEMO_PATH or columns:
        require_both_splits(read_corpus(settings.corpus, columns), settings.corpus)


def _check_parser(settings: Settings) -> None:
    parser = settings.parser
    backend_of(parser).check(parser, Opening(code=find_parser_code(parser, Path())))
    _require_path("parser.files.path", parser.files.path)


def _require_path(setting: str, path: str) -> None:
    """DVC depends on it, even when it is not in use."""
    if path != NO_PATH and not Path(path).exists():
        raise InputError(f"{setting}: there is no {path}. Correct it, or set it to {NO_PATH}.")
