"""Checks every outside input; writes data/preflight.txt, on which ingest waits.

DVC would otherwise report a missing input only on reaching its stage, and with no advice.
"""

from typing import Any

from pipeline.paths import Paths
from rst_coherence.errors import UnavailableError
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import write_text
from rst_coherence.workspace.requirements import unmet_requirements


def preflight(settings: Settings, paths: Paths) -> dict[str, Any]:
    if faults := list(filter(None, unmet_requirements(settings, fetch_glove=True).values())):
        raise UnavailableError("\n".join(dict.fromkeys(faults)))
    # Always the same, so that checking again reruns nothing else.
    write_text(paths.corpus.with_name("preflight.txt"), "ready\n")
    return {}
