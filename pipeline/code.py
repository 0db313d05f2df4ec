"""Reads the code; writes code.json, on whose entries the later stages depend."""

from pipeline.paths import Paths
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import write_json
from rst_coherence.workspace.dependencies import CODE_FILE, Dependencies
from rst_coherence.workspace.watched import watch


def code(settings: Settings, paths: Paths) -> None:
    dependencies = Dependencies(settings, paths.root)
    watch(paths.root, dependencies.outside)
    write_json(paths.root / CODE_FILE, dependencies.content)
