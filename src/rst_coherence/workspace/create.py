"""Making a workspace from the package's template, and bringing one up to a newer package."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rst_coherence.errors import InputError, UnavailableError
from rst_coherence.settings.edit import edited_params
from rst_coherence.storage.cache import LIBRARY_ROOT
from rst_coherence.storage.files import write_text
from rst_coherence.storage.template import TEMPLATE_ROOT
from rst_coherence.version import __version__

# pyproject.toml puts the same paths in the wheel.
TEMPLATE_PATHS = (
    *("pipeline", "flows", "docker", "inputs/demo", "inputs/none", "dvc.yaml", "params.yaml"),
    *("constraints.txt", ".gitignore", ".gitattributes", ".dvcignore"),
    *(".dvc/config", ".dvc/.gitignore"),
)
# Commits with this subject hold the untouched template, and are the base for merging a newer one.
_TEMPLATE_SUBJECT = "Add the template of rst-coherence"


def create_workspace(folder: Path, preset: str, assignments: Sequence[str]) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty; choose a new folder.")
    params = edited_params(TEMPLATE_ROOT / "params.yaml", preset, assignments, folder)
    if not shutil.which("git"):
        raise UnavailableError("A workspace needs git; install it from https://git-scm.com.")
    _copy_template(folder)
    _git(folder, "init", "--quiet")
    _commit_all(folder, f"{_TEMPLATE_SUBJECT} {__version__}")
    write_text(folder / "params.yaml", params)
    _commit_all(folder, f"Use the {preset} preset")


def upgrade_workspace(folder: Path) -> bool:
    """Merge in the installed package's template, as git merges a branch. False if unchanged."""
    base = _git(folder, "log", "-1", "--topo-order", "--format=%H", f"--grep=^{_TEMPLATE_SUBJECT}")
    if not base:
        raise InputError(
            "This was not made by `rst-coherence init`. In a checkout, use `git pull`."
        )
    if _git(folder, "status", "--porcelain", "--untracked-files=no"):
        raise InputError("Commit your changes first (`git commit -a`), so that none can be lost.")
    with tempfile.TemporaryDirectory() as scratch:
        _copy_template(template := Path(scratch, "template"))
        git_folder = _git(folder, "rev-parse", "--absolute-git-dir")
        elsewhere = {"GIT_DIR": git_folder, "GIT_INDEX_FILE": f"{scratch}/index"}
        _git(template, "--work-tree=.", "add", "--all", **elsewhere)
        tree = _git(template, "write-tree", **elsewhere)
    if tree == _git(folder, "rev-parse", f"{base}^{{tree}}"):
        return False
    commit = _git(
        folder, "commit-tree", tree, "-p", base, "-m", f"{_TEMPLATE_SUBJECT} {__version__}"
    )
    _git(folder, "merge", "--no-edit", "-m", f"Upgrade to rst-coherence {__version__}", commit)
    return True


def _copy_template(folder: Path) -> None:
    ignore = shutil.ignore_patterns("__pycache__", "template")
    shutil.copytree(LIBRARY_ROOT, folder / "src/rst_coherence", ignore=ignore)
    for name in TEMPLATE_PATHS:
        (folder / name).parent.mkdir(exist_ok=True)
        if (TEMPLATE_ROOT / name).is_dir():
            shutil.copytree(TEMPLATE_ROOT / name, folder / name, ignore=ignore)
        else:
            shutil.copyfile(TEMPLATE_ROOT / name, folder / name)


def _commit_all(folder: Path, subject: str) -> None:
    # dvc exp needs a name too, so a stand-in goes in the workspace's own configuration.
    for key, value in (("user.name", "rst-coherence"), ("user.email", "rst-coherence@localhost")):
        if not _git(folder, "config", "--default", "", key):
            _git(folder, "config", key, value)
    _git(folder, "add", "--all")
    _git(folder, "commit", "--quiet", "--allow-empty", "--no-gpg-sign", "-m", subject)


def _git(folder: Path, *arguments: str, **variables: str) -> str:
    done = subprocess.run(
        ["git", *arguments], cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    if done.returncode:
        raise InputError(f"git {arguments[0]} did not finish:\n{done.stdout}{done.stderr}".strip())
    return done.stdout.strip()
