"""The workspace's own Prefect server: `python -m flows.runtime.server`.

It listens on loopback, and stops once no process has held a lease for a while.
"""

import gc
import os
import signal
import socket
import threading
import time

from filelock import FileLock

from flows.runtime.home import HOME
from flows.runtime.leases import leases
from rst_coherence.compute.workers import collect_seldom

ADDRESS_FILE, START_LOCK, RUNNING_LOCK = HOME / "address", HOME / "start.lock", HOME / "server.lock"
_USUAL_PORT = 4200
_IDLE_SECONDS = 15  # longer than DVC's pause between stages, and than the recorder's lag
_LAST_SECONDS = 10  # after SIGTERM, for runs that got it too to record their end
_UNUSED_SERVICES = ("FOREMAN", "PAUSE_EXPIRATIONS", "REPOSSESSOR", "TRIGGERS")


def serve() -> None:
    terminated = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: terminated.set())
    try:
        listener = socket.create_server(("127.0.0.1", _USUAL_PORT))
    except OSError:
        listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
    os.environ |= {
        "PREFECT_HOME": str(HOME),
        "PREFECT_API_URL": f"{origin}/api",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",  # we use none, and it takes seconds
        "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
        "PREFECT_UI_API_URL": "/api",
        "PREFECT_UI_STATIC_DIRECTORY": str(HOME / "ui"),  # or it writes into site-packages
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origin,  # the default lets any web page call it
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "200",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
        **{f"PREFECT_SERVER_SERVICES_{name}_ENABLED": "false" for name in _UNUSED_SERVICES},
    }
    ADDRESS_FILE.write_text(origin)  # from now on, requests wait in the listener's queue

    gc.disable()  # starting makes a great many lasting objects
    import uvicorn
    from prefect.server.api.server import create_app

    server = uvicorn.Server(uvicorn.Config(create_app(final=True), log_level="warning"))
    collect_seldom()
    serving = threading.Thread(target=server.run, args=([listener],), daemon=True)
    serving.start()  # in a thread, it leaves the signals to us

    last_used, start_lock = time.monotonic(), FileLock(START_LOCK)
    while not terminated.wait(1) and serving.is_alive() and HOME.exists():
        start_lock.acquire()  # kept when stopping, so that no stage joins a closing server
        if leases(held=True) or not server.started:
            last_used = time.monotonic()
        if time.monotonic() - last_used > _IDLE_SECONDS:
            break
        start_lock.release()
    if terminated.is_set():
        time.sleep(_LAST_SECONDS if leases(held=True) else 0)
    server.should_exit = True
    serving.join(_LAST_SECONDS)


if __name__ == "__main__":
    with FileLock(RUNNING_LOCK):
        serve()
        os._exit(0)
