"""The processes that started this one."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

_acting_for: psutil.Process | None = None


def act_for(pid: int) -> None:
    """From now on, that process counts as this one's parent."""
    global _acting_for
    _acting_for = psutil.Process(pid)


def parent_process() -> psutil.Process | None:
    with suppress(psutil.Error):
        return _acting_for or psutil.Process().parent()
    return None


def dvc_process() -> psutil.Process | None:
    """The process that runs this one as a DVC stage. A shell may stand between them."""
    if stage := os.environ.get("DVC_STAGE"):
        with suppress(psutil.Error):
            for ancestor in (_acting_for or psutil.Process()).parents():
                if ancestor.environ().get("DVC_STAGE") != stage:
                    return ancestor
    return None


def dvc_arguments(process: psutil.Process) -> list[str] | None:
    """None for a program that calls DVC's Python interface: its end is not the run's end."""
    words = process.cmdline()
    for index, word in enumerate(words):
        if Path(word).stem == "dvc" and {"repro", "exp", "experiments"} & set(words[index:]):
            return words[index + 1 :]
    return None


def has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
