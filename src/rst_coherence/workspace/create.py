"""Making a workspace from the package's template."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from rst_coherence.errors import InputError, UnavailableError
from rst_coherence.settings.edit import edited_params
from rst_coherence.settings.load import load_settings
from rst_coherence.storage.files import write_text
from rst_coherence.storage.template import LIBRARY_ROOT, TEMPLATE_ROOT
from rst_coherence.version import __version__
from rst_coherence.workspace.git import git
from rst_coherence.workspace.inputs import keep_inputs_out_of_git

# pyproject.toml puts the same paths in the wheel.
TEMPLATE_PATHS = (
    *("pipeline", "flows", "docker", "inputs/demo", "inputs/none", "inputs/watched/README"),
    *("dvc.yaml", "params.yaml", "constraints.txt"),
    *(".gitignore", ".gitattributes", ".dvcignore", ".dvc/config", ".dvc/.gitignore"),
)
# Commits with this subject hold the untouched template, and are the base for merging a newer one.
TEMPLATE_SUBJECT = "Add the template of rst-coherence"


def create_workspace(folder: Path, preset: str, assignments: Sequence[str]) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty; choose a new folder.")
    params = edited_params(TEMPLATE_ROOT / "params.yaml", preset, assignments, folder)
    if not shutil.which("git"):
        raise UnavailableError("A workspace needs git; install it from https://git-scm.com.")
    copy_template(folder)
    git(folder, "init", "--quiet")
    _commit_all(folder, f"{TEMPLATE_SUBJECT} {__version__}")
    write_text(folder / "params.yaml", params)
    keep_inputs_out_of_git(load_settings(folder / "params.yaml"), folder)
    _commit_all(folder, f"Use the {preset} preset")


def copy_template(folder: Path) -> None:
    ignore = shutil.ignore_patterns("__pycache__", "template")
    shutil.copytree(LIBRARY_ROOT, folder / "src/rst_coherence", ignore=ignore)
    for name in TEMPLATE_PATHS:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if (TEMPLATE_ROOT / name).is_dir():
            shutil.copytree(TEMPLATE_ROOT / name, folder / name, ignore=ignore)
        else:
            shutil.copyfile(TEMPLATE_ROOT / name, folder / name)


def _commit_all(folder: Path, subject: str) -> None:
    # dvc exp needs a name too, so a stand-in goes in the workspace's own configuration.
    for key, value in (("user.name", "rst-coherence"), ("user.email", "rst-coherence@localhost")):
        if not git(folder, "config", "--default", "", key):
            git(folder, "config", key, value)
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--no-gpg-sign", "-m", subject)
