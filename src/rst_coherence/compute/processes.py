"""The processes that started this one."""

import os
from contextlib import suppress

import psutil


def parent_process() -> psutil.Process | None:
    with suppress(psutil.Error):
        return psutil.Process().parent()
    return None


def dvc_process() -> psutil.Process | None:
    """The process that runs this one as a DVC stage. A shell may stand between them."""
    if stage := os.environ.get("DVC_STAGE"):
        with suppress(psutil.Error):
            for ancestor in psutil.Process().parents():
                if ancestor.environ().get("DVC_STAGE") != stage:
                    return ancestor
    return None


def has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
