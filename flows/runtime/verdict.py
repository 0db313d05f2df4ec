"""How a DVC command ended, judged from what it left. Only its parent is told its exit code."""

import json
import os
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from flows.runtime.home import WORKSPACE

_SECONDS_TO_COLLECT = 15  # a queue's worker fetches the experiment after its process has ended


class Verdict(NamedTuple):
    state: Literal["Completed", "Failed", "Crashed"]
    message: str | None = None


def judge(
    outcomes: Mapping[str, str], pid: int, folder: Path, arguments: list[str], ended: float
) -> Verdict:
    """`outcomes` are the stages' own. `ended` is the last time that DVC was seen alive."""
    if stopped := [stage for stage, outcome in outcomes.items() if outcome == "unfinished"]:
        return Verdict("Crashed", f"Stopped during {stopped[0]}.")
    if failed := [stage for stage, outcome in outcomes.items() if outcome == "failed"]:
        return Verdict("Failed", f"{', '.join(failed)} failed.")
    if _left_its_locks(pid):
        return Verdict("Crashed", "DVC was killed.")
    # DVC may still have stopped outside our flows: on a missing input, or in a stage that is none.
    if experiment := os.environ.get("DVC_EXP_NAME"):
        if not _was_saved(experiment, _SECONDS_TO_COLLECT if "exec-run" in arguments else 0):
            return Verdict("Failed", "DVC ended without saving the experiment. See its output.")
    elif stage := _first_stage_left(folder, arguments, ended):
        return Verdict("Failed", f"DVC ended without finishing {stage}. See its output.")
    return Verdict("Completed")


def _left_its_locks(pid: int) -> bool:
    with suppress(OSError, ValueError):
        locks = json.loads((WORKSPACE / ".dvc/tmp/rwlock").read_text("utf-8"))
        readers = [holder for holders in locks.get("read", {}).values() for holder in holders]
        return any(holder["pid"] == pid for holder in [*readers, *locks.get("write", {}).values()])
    return False


def _was_saved(experiment: str, patience: float) -> bool:
    baseline, deadline = os.environ["DVC_EXP_BASELINE_REV"], time.monotonic() + patience
    reference = f"refs/exps/{baseline[:2]}/{baseline[2:]}/{experiment}"
    while subprocess.run(["git", "show-ref", "--quiet", reference], cwd=WORKSPACE).returncode:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.5)
    return True


def _first_stage_left(folder: Path, arguments: list[str], ended: float) -> str | None:
    """It takes none of DVC's locks, since the user's next command may be running already."""
    from dvc.cli import parse_args
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    options = parse_args(arguments)
    # An error here means that the workspace was changed since, as DVC could read it before.
    with suppress(DvcException, OSError), chdir(folder), Repo() as repo:
        for stage in _planned_stages(repo, options):
            if not stage.frozen and any(
                not _changed_since(path, ended) for path in _differences(stage, options)
            ):
                return str(stage.addressing)
    return None


def _planned_stages(repo: Any, options: Any) -> Any:
    """As `dvc.repo.reproduce.reproduce` chooses them."""
    from dvc.repo.reproduce import collect_stages, get_active_graph, plan_repro

    stages = []
    if not options.all_pipelines:
        targets = options.targets or ["dvc.yaml"]
        stages = collect_stages(repo, targets, options.recursive, options.glob)
    whole = options.all_pipelines or options.pipeline
    if options.single_item and not whole:
        return stages
    graph = get_active_graph(repo.index.graph)
    return plan_repro(graph, stages, options.pipeline, options.downstream and not whole)


def _differences(stage: Any, options: Any) -> Iterator[Path]:
    """The files that make the stage due."""
    if stage.cmd_changed:
        yield Path(stage.path)
    for dependency in stage.deps:
        if dependency.status() and (dependency.exists or not options.allow_missing):
            yield Path(dependency.fs_path)
    if not options.allow_missing:
        yield from (Path(out.fs_path) for out in stage.outs if not out.exists)


def _changed_since(path: Path, moment: float) -> bool:
    """Then it may be the user's later edit, and says nothing about the run."""
    if path.exists():
        inside = (file for file in path.rglob("*") if "__pycache__" not in file.parts)
        witnesses = [path, *inside]
    else:
        witnesses = [next(folder for folder in path.parents if folder.exists())]
    # The settings decide which stages and dependencies there are.
    witnesses += [WORKSPACE / "dvc.yaml", WORKSPACE / "params.yaml"]
    return any(max(s.st_mtime, s.st_ctime) > moment for s in map(Path.lstat, witnesses))
