"""Where the library is, and the workspace's own files (dvc.yaml, flows, docker, ...)."""

import os
from pathlib import Path

LIBRARY_ROOT = Path(__file__).resolve().parents[1]
# A wheel carries them as data. In a checkout or a workspace they stand beside src/.
TEMPLATE_ROOT = (
    LIBRARY_ROOT / "template" if (LIBRARY_ROOT / "template").is_dir() else LIBRARY_ROOT.parents[1]
)


def lasting_root(root: Path) -> Path:
    """`dvc exp run --temp` and `--queue` work in a copy of the workspace, and then delete it."""
    original = Path(os.environ.get("DVC_ROOT", root)).resolve()
    return original if root.resolve().is_relative_to(original / ".dvc/tmp") else root


def workspace_root() -> Path | None:
    """The workspace that the current folder is in."""
    folders = (Path.cwd(), *Path.cwd().parents)
    return next(
        (f for f in folders if (f / "params.yaml").is_file() and (f / "flows").is_dir()), None
    )
