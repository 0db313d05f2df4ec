"""A study's inputs, which may be licensed: kept out of git, and found from DVC's copies."""

import os
import re
from contextlib import suppress
from pathlib import Path

from rst_coherence.corpus.settings import DEMO_PATH
from rst_coherence.errors import InputError
from rst_coherence.features.pretrained import local_files
from rst_coherence.models.family import family_of
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import replacing
from rst_coherence.storage.section import NO_PATH
from rst_coherence.storage.template import lasting_root
from rst_coherence.workspace.git import git

_PATTERN_MARKS = re.compile(r"[\\*?\[\] ]")


def input_paths(settings: Settings, root: Path) -> list[Path]:
    """As the settings give them."""
    corpus = settings.corpus
    named = [corpus.path, corpus.gcdc.yelp_reviews, settings.parser.files.path]
    named += [settings.vectors.path, *(other.path for other in corpus.others.values())]
    paths = [Path(name) for name in named if name not in (NO_PATH, DEMO_PATH)]
    for variant in map(settings.variant, settings.variants):
        paths += family_of(variant).outside_files(variant)
    return paths + local_files(settings.encoder.name, root)


def keep_inputs_out_of_git(settings: Settings, root: Path) -> list[str]:
    """Otherwise `dvc exp run` would commit them. Returns a warning for each that git has."""
    inside, top = [], _git(root, "rev-parse", "--show-toplevel")
    for path in input_paths(settings, root) if top else []:
        for full in (Path(os.path.normpath(root.resolve() / path)), (root / path).resolve()):
            if full.is_relative_to(top) and not root.resolve().is_relative_to(full):
                inside.append(full.relative_to(top).as_posix())
    if not inside:
        return []
    patterns = ["/" + _PATTERN_MARKS.sub(r"\\\g<0>", name) for name in inside]
    _add_lines(root / _git(root, "rev-parse", "--git-path", "info/exclude"), patterns)
    # That outlasts `git stash`. This reaches a clone, where DVC may skip every stage that calls us.
    _add_lines(Path(top, ".gitignore"), [p for p in patterns if not p.startswith("/inputs/")])
    return [
        f"git holds a copy of {name}, which `git push` or `dvc exp push` would pass on. If it is "
        "licensed, take it out of the index (`git rm -r --cached`), the experiments "
        "(`dvc exp remove --all`) and any commit that has it (`git filter-repo`)."
        for name in dict.fromkeys(inside)
        if _git(Path(top), "ls-files", "--", name)
        or _git(Path(top), "log", "--all", "-1", "--format=%H", "--", name)
    ]


def borrow_inputs(settings: Settings, root: Path) -> None:
    """`dvc exp run --temp` and `--queue` work in a copy of what git has, so links lead back."""
    original = lasting_root(root)
    for path in input_paths(settings, original):
        if (original / path).exists() and not os.path.lexists(root / path):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).symlink_to((original / path).resolve())


def _add_lines(path: Path, lines: list[str]) -> None:
    known = path.read_bytes().splitlines() if path.exists() else []
    if added := [line for line in dict.fromkeys(map(os.fsencode, lines)) if line not in known]:
        with replacing(path) as temporary:
            temporary.write_bytes(b"\n".join([*known, *added, b""]))


def _git(folder: Path, *arguments: str) -> str:
    """Empty if there is no repository, or no git."""
    with suppress(FileNotFoundError, InputError):
        return git(folder, "--literal-pathspecs", *arguments)
    return ""
