"""What a stage's workers can import while the stage itself is still starting."""

from rst_coherence.models.family import ENCODINGS, family_of
from rst_coherence.parsers.interface import backend_of
from rst_coherence.settings.schema import Settings

_ON_ONE_CORE = ("preflight", "ingest", "serialise")


def worker_preparations(
    settings: Settings, stage: str, *arguments: str
) -> tuple[int | None, list[str]]:
    """The units of work, if known, and each `module` to import or `module:function` to call."""
    if stage in _ON_ONE_CORE:  # another core compiles meanwhile, and what it finishes is kept
        variants = map(settings.variant, settings.variants)
        return 1, list(dict.fromkeys(name for v in variants for name in family_of(v).warm_ups(v)))
    if stage == "parse":
        return None, list(backend_of(settings.parser).preparations)
    if stage == "encode" and settings.needing(ENCODINGS):
        return None, ["rst_coherence.features.frozen", "rst_coherence.features.encodings.encoder"]
    if stage == "train" and arguments and arguments[0] in settings.variants:
        variant = settings.variant(arguments[0])
        return variant.train.seeds, family_of(variant).preparations(variant)
    return None, []
