"""Checks every outside input; writes data/preflight.txt, on which the other stages wait.

DVC would otherwise report a missing input only on reaching its stage, and with no advice. The file
is not cached, so every fresh copy of a workspace starts here.
"""

from typing import Any

from pipeline.paths import Paths
from rst_coherence.errors import UnavailableError
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import write_text
from rst_coherence.workspace.inputs import borrow_inputs, keep_inputs_out_of_git
from rst_coherence.workspace.requirements import unmet_requirements
from rst_coherence.workspace.watched import drop_broken_links


def preflight(settings: Settings, paths: Paths) -> dict[str, Any]:
    borrow_inputs(settings, paths.root)
    warnings = keep_inputs_out_of_git(settings, paths.root)
    drop_broken_links(paths.root)
    if faults := list(filter(None, unmet_requirements(settings, fetch_glove=True).values())):
        raise UnavailableError("\n".join(dict.fromkeys(faults)))
    # Always the same, so that checking again reruns nothing else.
    write_text(paths.corpus.with_name("preflight.txt"), "Every input is ready.\n")
    return {"warnings": warnings}
