"""Whether dvc.lock matches the code and settings, judged without any data.

`dvc status` cannot say: on a clean clone it reports every stage, because the data is missing.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import chdir
from pathlib import Path, PurePosixPath
from typing import Any

from dvc.dependency import ParamsDependency
from dvc.exceptions import DvcException
from dvc.repo import Repo
from dvc_data.hashfile.tree import Tree

from rst_coherence.errors import InputError
from rst_coherence.settings.load import PARAMS, load_settings
from rst_coherence.settings.schema import Settings
from rst_coherence.workspace.dependencies import CODE_FILE, Dependencies
from rst_coherence.workspace.inputs import input_paths
from rst_coherence.workspace.watched import WATCHED

_UNCACHED = "data/preflight.txt"


def stale_stages(root: Path) -> list[str]:
    """A line for each cause, naming its stage."""
    settings = load_settings(root / PARAMS)
    # The links' files are judged through code.json, since a clean clone has no links.
    excused = {path.as_posix() for path in input_paths(settings, root)} | {WATCHED, _UNCACHED}
    try:
        # DVC gives some paths relative to the current folder.
        with chdir(root), Repo() as repo:
            stages = repo.index.stages
            made = {out.def_path: out.hash_info for stage in stages for out in stage.outs}
            return [
                f"{stage.addressing}: {cause}"
                for stage in stages
                for cause in _causes(stage, made, excused)
            ] + list(_changed_code(settings, root))
    except DvcException as error:
        raise InputError(f"DVC cannot read this workspace: {error}") from None


def _changed_code(settings: Settings, root: Path) -> Iterator[str]:
    try:
        recorded = json.loads((root / CODE_FILE).read_bytes())
    except (OSError, ValueError):
        return  # the stage that writes it is named already
    present = Dependencies(settings, root).content
    for kind, prefix in (("stages", ""), ("variants", "train@")):
        for name, entry in present[kind].items():
            before = recorded.get(kind, {}).get(name, entry)
            if before["code"] != entry["code"]:
                yield f"{prefix}{name}: code that it runs has changed"
            if "files" in entry and before.get("files") != entry["files"]:
                yield f"{prefix}{name}: a file that it reads has changed"


def _causes(stage: Any, made: Mapping[str, Any], excused: set[str]) -> Iterator[str]:
    if not any(out.hash_info for out in stage.outs):
        yield "it has never run"
        return
    if stage.cmd_changed:
        yield "its command changed"
    for dependency in stage.deps:
        path = dependency.def_path
        if isinstance(dependency, ParamsDependency):
            for changes in dependency.workspace_status().values():
                if isinstance(changes, str):  # of the whole file
                    yield f"{path} is {changes}"
                else:
                    yield from (f"the parameter {key} changed" for key in changes)
        elif upstream := made.get(path) or _folder_hash(path, made):
            if upstream != dependency.hash_info:
                yield f"it read another {path} than the earlier stage wrote"
        elif not dependency.exists:
            if path not in excused and path not in made:
                yield f"{path} was deleted"
        elif path != WATCHED and dependency.workspace_status():
            yield f"{path} changed"
    for out in stage.outs:
        is_in_git = not out.use_cache and out.def_path != _UNCACHED
        if not out.hash_info or (is_in_git and out.workspace_status()):
            yield f"{out.def_path} is not what it wrote"


def _folder_hash(folder: str, made: Mapping[str, Any]) -> Any:
    """The hash of a folder that holds just the outputs inside it, if there are any."""
    inside = {
        path: value for path, value in made.items() if path.startswith(f"{folder}/") and value
    }
    if not inside:
        return None
    tree = Tree()
    for path, value in inside.items():
        tree.add(PurePosixPath(path).relative_to(folder).parts, None, value)
    tree.digest()
    return tree.hash_info
