"""The workspace's own Prefect server: `python -m flows.runtime.server`.

It listens on loopback, and stops once no process has held a lease for a while.
"""

import gc
import os
import signal
import socket
import threading
import time
import traceback
from pathlib import Path
from typing import Any

from filelock import FileLock

from flows.runtime.home import HOME
from flows.runtime.leases import START_LOCK, leases

ADDRESS_FILE = HOME / "address"
RUNNING_LOCK = HOME / "server.lock"
_USUAL_PORT = 4200
_IDLE_SECONDS = 15  # longer than DVC's pause between stages, and than the recorder's lag
_POLL_SECONDS = 2
_LAST_SECONDS = 20  # after SIGTERM, for runs that got it too to record their end
_UNUSED_SERVICES = (
    "SCHEDULER LATE_RUNS FOREMAN PAUSE_EXPIRATIONS CANCELLATION_CLEANUP REPOSSESSOR TRIGGERS"
)


def serve() -> None:
    terminated = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: terminated.set())
    listener = socket.socket()
    if os.name == "posix":  # on Windows this would share a port that is in use
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind(("127.0.0.1", _USUAL_PORT))
    except OSError:
        listener.bind(("127.0.0.1", 0))
    listener.listen(128)
    origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
    os.environ |= {
        "PREFECT_API_URL": f"{origin}/api",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",  # we use none, and it takes seconds
        "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
        "PREFECT_UI_API_URL": "/api",
        "PREFECT_UI_STATIC_DIRECTORY": str(HOME / "ui"),  # or it writes into site-packages
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origin,  # the default lets any web page call it
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "200",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
        **{f"PREFECT_SERVER_SERVICES_{name}_ENABLED": "false" for name in _UNUSED_SERVICES.split()},
    }
    ADDRESS_FILE.write_text(f"{origin}/api")

    gc.disable()  # starting makes a great many lasting objects
    import uvicorn
    from prefect.server.api.server import create_app

    config = uvicorn.Config(
        create_app(final=True), log_level="warning", timeout_graceful_shutdown=2
    )
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    server: Any = uvicorn.Server(config)
    server.handle_exit = lambda *_: terminated.set()
    threading.Thread(target=_stop_when_idle, args=(server, terminated), daemon=True).start()
    server.run([listener])


def _stop_when_idle(server: Any, terminated: threading.Event) -> None:
    last_used = last_wanted = time.monotonic()
    earlier, start_lock = leases()[1], FileLock(START_LOCK)
    while True:
        time.sleep(_POLL_SECONDS)
        now, (held, abandoned) = time.monotonic(), leases()
        if held or not server.started:
            last_used = now
        if not terminated.is_set():
            last_wanted = now
        # Waiting one round lets a dead run's last task events be recorded first.
        if server.started and abandoned & earlier:
            _mark_crashed(abandoned & earlier)
        earlier = abandoned
        is_overdue = now - last_wanted > _LAST_SECONDS
        patience = 1.5 * _POLL_SECONDS if terminated.is_set() else _IDLE_SECONDS
        if is_overdue or now - last_used > patience:
            if not HOME.exists():  # the workspace was deleted
                os._exit(0)
            start_lock.acquire()  # kept to the end, so that no stage joins a closing server
            if is_overdue or not leases()[0]:
                server.should_exit = True
                time.sleep(20)
                os._exit(0)
            start_lock.release()


def _mark_crashed(notes: set[Path]) -> None:
    from flows.runtime.client import prefect_client
    from flows.runtime.crashes import mark_crashed

    try:
        with prefect_client() as client:
            mark_crashed(client, notes)
    except Exception:  # the server must still stop when it is idle
        traceback.print_exc()


if __name__ == "__main__":
    with FileLock(RUNNING_LOCK):
        serve()
        os._exit(0)
