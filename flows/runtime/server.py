"""The workspace's own Prefect server: `python -m flows.runtime.server`.

It listens on loopback, and stops once no process has held a lease for a while.
"""

import gc
import os
import socket
import threading
import time
from typing import Any

from filelock import FileLock

from flows.runtime.leases import HOME, START_LOCK, leases, mark_crashed

ADDRESS_FILE = HOME / "address"
RUNNING_LOCK = HOME / "server.lock"
_USUAL_PORT = 4200
_IDLE_SECONDS = 15  # longer than DVC's pause between stages, and than the recorder's lag
_POLL_SECONDS = 2
_UNUSED_SERVICES = (
    "SCHEDULER LATE_RUNS FOREMAN PAUSE_EXPIRATIONS CANCELLATION_CLEANUP REPOSSESSOR TRIGGERS"
)


def serve() -> None:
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
        "PREFECT_UI_API_URL": "/api",
        "PREFECT_UI_STATIC_DIRECTORY": str(HOME / "ui"),  # or it writes into site-packages
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origin,  # the default lets any web page call it
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "200",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
        **{f"PREFECT_SERVER_SERVICES_{name}_ENABLED": "false" for name in _UNUSED_SERVICES.split()},
    }
    ADDRESS_FILE.write_text(f"{origin}/api")

    gc.set_threshold(50_000)  # starting makes a great many objects
    import uvicorn
    from prefect.server.api.server import create_app

    config = uvicorn.Config(
        create_app(final=True), log_level="warning", timeout_graceful_shutdown=2
    )
    server = uvicorn.Server(config)
    threading.Thread(target=_stop_when_idle, args=(server, f"{origin}/api"), daemon=True).start()
    server.run([listener])


def _stop_when_idle(server: Any, api: str) -> None:
    last_used, earlier = time.monotonic(), leases()[1]
    while True:
        time.sleep(_POLL_SECONDS)
        held, abandoned = leases()
        if held or not server.started:
            last_used = time.monotonic()
        # Waiting one round lets a dead run's last task events be recorded first.
        mark_crashed(api, abandoned & earlier)
        earlier = abandoned
        if time.monotonic() - last_used > _IDLE_SECONDS:
            if not HOME.exists():  # the workspace was deleted
                os._exit(0)
            START_LOCK.acquire()  # kept to the end, so that no stage joins a closing server
            if not leases()[0]:
                server.should_exit = True
                time.sleep(20)
                os._exit(0)
            START_LOCK.release()


if __name__ == "__main__":
    with FileLock(RUNNING_LOCK):
        serve()
        os._exit(0)
