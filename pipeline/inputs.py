"""Writes results/stages/inputs.json: for each variant, a hash of the input that it reads.

A train stage depends on its own entry, and so not on the inputs of other families.
"""

from functools import cache

from pipeline.paths import Paths
from rst_coherence.models.family import family_of
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import file_sha256, write_json


def inputs(settings: Settings, paths: Paths) -> None:
    checksum, hashes = cache(file_sha256), {}
    for name in settings.variants:
        needs = family_of(settings.variant(name)).needs
        hashes[name] = checksum(paths.root / needs.path)[:16] if needs else "none"
    write_json(paths.stage_metrics("inputs"), hashes)
