"""A model that holds a user's class runs code when it is loaded, unlike any other."""

from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from rst_coherence.errors import InputError
from rst_coherence.scoring.bundle import CODE, MANIFEST, WEIGHTS
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.files import file_sha256, write_text
from rst_coherence.storage.template import workspace_root


def remember_as_own(folder: Path) -> None:
    with suppress(OSError):  # without it, the user is only asked to say so
        write_text(_mark(folder), "")


def require_trust(folder: Path) -> None:
    """The user's own exports are trusted, and so is the model of the workspace they are in."""
    root = workspace_root()
    if not (root and folder.resolve() == (root / "model").resolve()) and not _mark(folder).exists():
        raise InputError(
            f"{folder} holds someone's own Python class, and scoring would run their code. If you "
            "trust it, pass --trust-code, or trust_code=True in Python."
        )


def _mark(folder: Path) -> Path:
    files = [folder / MANIFEST, folder / WEIGHTS, *sorted((folder / CODE).rglob("*.py"))]
    return user_cache_path("rst-coherence") / "exported" / fingerprint([*map(file_sha256, files)])
