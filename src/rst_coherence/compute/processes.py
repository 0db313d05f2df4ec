"""The processes that started this one."""

import os
import signal
import threading
import time
from contextlib import suppress

import psutil

from rst_coherence.compute.exits import TERMINATED

_POLL_SECONDS, _CLEAR_UP_SECONDS = 0.2, 30


def dvc_process() -> psutil.Process | None:
    """The process that runs this one as a DVC stage. A shell may stand between them."""
    if stage := os.environ.get("DVC_STAGE"):
        with suppress(psutil.Error):
            for ancestor in psutil.Process().parents():
                if ancestor.environ().get("DVC_STAGE") != stage:
                    return ancestor
    return None


def wait_for_any(*processes: psutil.Process) -> None:
    """Returns once one has ended. psutil would also wait for its parent to notice."""
    with suppress(psutil.NoSuchProcess):
        while all(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes):
            time.sleep(_POLL_SECONDS)


def stop_with(*owners: psutil.Process | None) -> None:
    """This process gets SIGTERM once its parent ends, or any of these."""
    watched = [process for process in (psutil.Process().parent(), *owners) if process]

    def watch() -> None:
        wait_for_any(*watched)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_CLEAR_UP_SECONDS)
        os._exit(TERMINATED)  # compiled code does not notice signals

    threading.Thread(target=watch, daemon=True).start()
