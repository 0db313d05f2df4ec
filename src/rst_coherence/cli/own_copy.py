"""Inside a workspace, commands run its copy of the code, as its stages do."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from rst_coherence.storage.template import LIBRARY_ROOT, workspace_root
from rst_coherence.version import __version__

_ALWAYS_INSTALLED = ("init", "upgrade")


def switch_to_own_copy(arguments: Sequence[str]) -> bool:
    """Whether `rst_coherence` now imports from the workspace, in place of this copy."""
    root = workspace_root()
    library = root / "src/rst_coherence" if root else None
    if not library or not (library / "cli/main.py").is_file() or library.resolve() == LIBRARY_ROOT:
        return False
    if arguments[:1] and arguments[0] in _ALWAYS_INSTALLED:
        return False
    # As git does: someone else's folder above ours, such as /tmp, must not supply code.
    if hasattr(os, "geteuid") and library.stat().st_uid != os.geteuid():
        print(f"Note: {root} is another user's, so the installed code runs.", file=sys.stderr)
        return False
    for name in [name for name in sys.modules if name.partition(".")[0] == "rst_coherence"]:
        del sys.modules[name]
    sys.path.insert(0, str(library.parent))
    theirs = import_module("rst_coherence.version").__version__
    if theirs != __version__:
        print(
            f"Note: this workspace runs its own rst-coherence {theirs}. `rst-coherence upgrade` "
            f"brings it to {__version__}.",
            file=sys.stderr,
        )
    return True
