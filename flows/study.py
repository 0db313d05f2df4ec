"""The whole study. DVC decides which stages run, and each one's flow is a subflow of this."""

import os
import re
import shlex
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil
from prefect import State, flow, get_run_logger
from prefect.runtime import flow_run
from prefect.schedules import Cron
from prefect.states import Cancelled, Completed, Crashed, Failed

from flows.runtime.connection import connected
from flows.runtime.crashes import end_stages
from flows.runtime.home import library_path
from flows.runtime.launch import launch
from flows.runtime.parent import PARENT_VARIABLE, lease_name, run_name
from flows.runtime.stage import stage_settings
from rst_coherence.compute.processes import drop_emptied_lock, stop_dvc, wait_for_any
from rst_coherence.errors import InputError
from rst_coherence.settings.load import read_params

_COMMANDS = {"repro", "exp", "experiments", "run", "exec-run"}
_TAKING_A_VALUE = {"-S", "--set-param", "-n", "--name", "-m", "--message", "--infile"}
# With these, DVC goes on past its target, or past a failure.
_GOING_ON = {"--downstream", "-p", "--pipeline", "-P", "--all-pipelines"}
_GOING_ON |= {"-k", "--keep-going", "--ignore-errors"}


@flow(flow_run_name=run_name)
def study(
    stages: list[str] | None = None, settings: list[str] | None = None, force: bool = False
) -> State:
    """Run every stage that is out of date.

    Args:
        stages: Stop after these, such as `parse` or `train@parseq`.
        settings: Changes such as `train.seeds=10`. With any, the run is a DVC experiment.
        force: Also run the stages that are up to date.
    """
    command = ["dvc", "exp", "run"] if settings else ["dvc", "repro"]
    command += [f"--set-param={setting}" for setting in settings or []]
    command += ["--force"] if force else []
    command += ["--", *stages] if stages else []
    get_run_logger().info("Command: %s", shlex.join(command))
    drop_emptied_lock(Path())
    dvc = psutil.Popen([sys.executable, "-m", *command], env=_environment_for_stages())
    try:
        code = dvc.wait()
    finally:
        stop_dvc(dvc)
        drop_emptied_lock(Path())
        ended = end_stages(flow_run.id)
    if code is None or code < 0:
        return Crashed(message="DVC was killed.")
    if code:
        return _first_fault(ended) or Failed(message=f"DVC exited with {code}. See its output.")
    return Completed()


@flow(name="study")
def followed_study(command: str, pid: int) -> State:
    """A DVC command that was typed by hand. Only its own caller is told its exit code."""
    get_run_logger().info("Command: %s", command)
    goals = _goals(shlex.split(command))
    try:
        with suppress(psutil.NoSuchProcess):
            wait_for_any(psutil.Process(pid))
    finally:
        ended = end_stages(flow_run.id)
    if fault := _first_fault(ended):
        return fault
    if goals and goals <= ended.keys():
        return Completed()
    return Cancelled(
        name="Ended",
        message="No flow failed, but only DVC's output says whether it did all that was asked.",
    )


def run(*stages: str) -> None:
    stage_settings()  # a mistyped key should not wait for a server
    with connected():
        launch(study, {"stages": list(stages)}, announce=True)


def serve(cron: str = "") -> None:
    try:
        schedule = Cron(cron) if cron else None
    except ValueError:
        raise InputError(
            f'--cron {cron!r} is not a schedule. Write one like "0 2 * * *".'
        ) from None
    os.environ["PYTHONPATH"] = library_path()  # for the process that Prefect starts for each run
    with connected():
        study.serve(re.sub(r"\W+", "-", Path.cwd().name), schedule=schedule, limit=1)


def follow(pid: str, name: str) -> None:
    """The first stage of a DVC command starts this in a process of its own."""
    dvc = psutil.Process(int(pid))
    words = dvc.cmdline()
    first = next(at for at, word in enumerate(words) if Path(word).stem == "dvc")
    parameters = {"command": shlex.join(["dvc", *words[first + 1 :]]), "pid": dvc.pid}
    with connected():
        launch(followed_study, parameters, name, lease_name=lease_name(dvc))


def _goals(words: list[str]) -> set[str]:
    """The stages whose end shows that the command did it all. With some options, none does."""
    if not _GOING_ON.isdisjoint(words):
        return set()
    free = {word for before, word in pairwise(words) if before not in _TAKING_A_VALUE}
    if targets := {word for word in free - _COMMANDS if not word.startswith("-")}:
        return targets
    stages = read_params(Path("dvc.yaml"))["stages"]
    return {"report"} | {name for name in stages if not Path(f"pipeline/{name}.py").exists()}


def _first_fault(stages: dict[str, State]) -> State | None:
    for name, state in stages.items():
        if state.is_failed():
            return Failed(message=f"{name} failed.")
        if not state.is_completed():
            return Crashed(message=f"Stopped during {name}.")
    return None


def _environment_for_stages() -> dict[str, str]:
    # What Prefect tells a deployed run about itself is not for its subflows.
    inherited = {name: v for name, v in os.environ.items() if not name.startswith("PREFECT__")}
    # Stages say `python`, which must be this environment's.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    return inherited | {"PATH": path, PARENT_VARIABLE: str(flow_run.id)}
