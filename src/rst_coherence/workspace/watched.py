"""inputs/watched: links to the user's own files that stages read.

dvc.yaml cannot name those files, since only the code knows which they are. It depends on this
folder instead, and DVC hashes what each link points to.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from rst_coherence.errors import UnavailableError
from rst_coherence.storage.cache import fingerprint

WATCHED = "inputs/watched"


def watch(root: Path, files: Iterable[Path]) -> None:
    root = root.resolve()
    wanted = {}
    for file in files:
        target = os.path.relpath(file, root / WATCHED) if file.is_relative_to(root) else str(file)
        # DVC stops at a broken link and prints its name, so the name says what to do.
        name = f"{file.name[:80]} {fingerprint(target)[:8]} (if it is gone, delete this link)"
        wanted[root / WATCHED / name] = target
    for link in _links(root):
        if link not in wanted:
            link.unlink()
    for link, target in wanted.items():
        try:
            if not link.is_symlink():
                link.symlink_to(target)
        except OSError as error:
            raise UnavailableError(
                f"DVC can follow {target} only through a symbolic link, and making one failed "
                f"({error.strerror}). On Windows, turn on Developer Mode."
            ) from None


def drop_broken_links(root: Path) -> None:
    for link in _links(root):
        if not link.exists():
            link.unlink()


def _links(root: Path) -> list[Path]:
    return [path for path in (root / WATCHED).glob("*") if path.is_symlink()]
