"""Bringing a workspace up to the installed package, as git merges a branch."""

import tempfile
from pathlib import Path

from rst_coherence.errors import InputError
from rst_coherence.settings.edit import upgraded_params
from rst_coherence.settings.load import PARAMS, load_settings
from rst_coherence.settings.schema import Settings
from rst_coherence.settings.versions import VERSION, kept_from
from rst_coherence.storage.files import read_text, write_text
from rst_coherence.version import __version__
from rst_coherence.workspace.create import TEMPLATE_SUBJECT, copy_template
from rst_coherence.workspace.git import git
from rst_coherence.workspace.inputs import keep_inputs_out_of_git


def upgrade_workspace(folder: Path) -> list[str]:
    """Returns what to tell the user."""
    base = git(folder, "log", "-1", "--topo-order", "--format=%H", f"--grep=^{TEMPLATE_SUBJECT}")
    if not base:
        raise InputError(
            "This was not made by `rst-coherence init`. In a checkout, use `git pull`."
        )
    if git(folder, "status", "--porcelain", "--untracked-files=no"):
        raise InputError("Commit your changes first (`git commit -a`), so that none can be lost.")
    settings, before = load_settings(folder / PARAMS), read_text(folder / PARAMS)
    tree = _template_tree(folder)
    if tree == git(folder, "rev-parse", f"{base}^{{tree}}"):
        return ["Already up to date.", *_guard_inputs(settings, folder)]
    commit = git(folder, "commit-tree", tree, "-p", base, "-m", f"{TEMPLATE_SUBJECT} {__version__}")
    try:
        git(folder, "merge", "--no-ff", "--no-commit", commit)
    except InputError:
        if not _conflicts(folder):
            raise
    # Settings are merged by value: git would take a changed default for a line that was left alone.
    merged = before if str(PARAMS) in _conflicts(folder) else read_text(folder / PARAMS)
    write_text(folder / PARAMS, upgraded_params(before, merged))
    git(folder, "add", str(PARAMS))
    if conflicts := _conflicts(folder):
        raise InputError(
            f"You and the new release both changed {', '.join(conflicts)}. Resolve those files and "
            "commit, or go back with `git merge --abort`."
        )
    notes = _guard_inputs(settings, folder)
    git(folder, "commit", "--all", "--no-gpg-sign", "-m", f"Upgrade to rst-coherence {__version__}")
    if settings.version < VERSION:
        notes.append(
            "To keep this study's split and results, params.yaml keeps the earlier behaviour in "
            f"{', '.join(kept_from(settings.version))}. Its comments say what the newer is."
        )
    return ["Upgraded. `dvc repro` reruns what that changed.", *notes]


def _guard_inputs(settings: Settings, folder: Path) -> list[str]:
    return [f"Warning: {warning}" for warning in keep_inputs_out_of_git(settings, folder)]


def _template_tree(folder: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        copy_template(template := Path(scratch, "template"))
        git_folder = git(folder, "rev-parse", "--absolute-git-dir")
        elsewhere = {"GIT_DIR": git_folder, "GIT_INDEX_FILE": f"{scratch}/index"}
        git(template, "--work-tree=.", "add", "--all", **elsewhere)
        return git(template, "write-tree", **elsewhere)


def _conflicts(folder: Path) -> list[str]:
    return git(folder, "diff", "--name-only", "--diff-filter=U").splitlines()
