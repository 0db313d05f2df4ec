"""Finding, following and stopping DVC's process."""

import os
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from rst_coherence.compute.exits import TERMINATED

_POLL_SECONDS, _CLEAR_UP_SECONDS = 0.2, 30
_DVC_GRACE_SECONDS = 10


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


def stop_dvc(dvc: psutil.Process) -> None:
    """Stops its stage, after which it ends by itself. Ctrl-C will have reached both already.

    DVC is interrupted only if it stays busy with no stage, as when it hashes a large file. A signal
    while it clears up after a stage can leave its lock file empty.
    """
    seconds_alone = 0
    with suppress(psutil.NoSuchProcess):
        while psutil.wait_procs([dvc], timeout=1)[1]:
            stages = dvc.children()
            for stage in stages:
                with suppress(psutil.NoSuchProcess):
                    stage.terminate()
            seconds_alone = 0 if stages else seconds_alone + 1
            if seconds_alone == _DVC_GRACE_SECONDS:
                dvc.send_signal(signal.SIGINT)


def drop_emptied_lock(root: Path) -> None:
    """DVC rewrites this file in place. Stopped just then, it refuses every later stage."""
    lock = root / ".dvc/tmp/rwlock"
    with suppress(FileNotFoundError):
        if not lock.stat().st_size:
            lock.unlink()
