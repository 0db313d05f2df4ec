"""Finding a Prefect server: the one in PREFECT_API_URL, or else the workspace's own."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from urllib.error import HTTPError

from filelock import FileLock, Timeout

from flows.runtime.leases import HOME, START_LOCK, leases, mark_crashed, request
from flows.runtime.server import ADDRESS_FILE, RUNNING_LOCK
from rst_coherence.errors import UnavailableError

_START_SECONDS = 180
_LOG = HOME / "server.log"
_QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "false",  # it loses task runs
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_CLIENT_MAX_RETRIES": "2",
}


def connect() -> str:
    """Points Prefect, which must not be imported yet, at a server. Call it holding a lease."""
    os.environ |= _QUIET | {"PREFECT_HOME": str(HOME)}
    os.environ["no_proxy"] = ",".join(filter(None, (os.environ.get("no_proxy"), "127.0.0.1")))
    if api := os.environ.get("PREFECT_API_URL"):
        if not _answers(api):
            raise UnavailableError(
                f"No Prefect server answers at {api}. Start it, or unset PREFECT_API_URL to use "
                "the workspace's own."
            )
        mark_crashed(api, leases()[1])
        return api
    with START_LOCK:
        process = None if _is_running() else _start()
        deadline = time.monotonic() + _START_SECONDS
        while not (api := _address()) or not _answers(api):
            has_ended = process.poll() is not None if process else not _is_running()
            if has_ended or time.monotonic() > deadline:
                last_line = _LOG.read_text(errors="replace").strip().rpartition("\n")[2]
                raise UnavailableError(
                    f"The Prefect server did not start ({last_line or 'is the disk full?'}). "
                    f"See {_LOG}. Deleting {HOME} loses only the history of runs."
                )
            time.sleep(0.2)
    os.environ["PREFECT_API_URL"] = api
    return api


def ui_address(api: str) -> str:
    """Another server may be of any version, but our own has Prefect's newer interface."""
    return api.removesuffix("/api") + "/v2" * (api == _address())


def _is_running() -> bool:
    with suppress(Timeout), FileLock(RUNNING_LOCK, timeout=0):
        return False
    return True


def _start() -> "subprocess.Popen[bytes]":
    ADDRESS_FILE.unlink(missing_ok=True)
    with _LOG.open("wb") as log:
        return subprocess.Popen(
            [sys.executable, "-m", "flows.runtime.server"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,  # it outlives this stage, and must not get its Ctrl-C
        )


def _address() -> str:
    return ADDRESS_FILE.read_text() if ADDRESS_FILE.exists() else ""


def _answers(api: str) -> bool:
    try:
        request(api, "health")
    except HTTPError as error:
        return error.code in (401, 403)  # Prefect's client has the credentials
    except (OSError, ValueError):
        return False
    return True
