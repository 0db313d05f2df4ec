"""Finding a Prefect server: the one in PREFECT_API_URL, or else the workspace's own."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from flows.runtime.home import HOME, start_detached
from flows.runtime.leases import START_LOCK, leases, request
from flows.runtime.server import ADDRESS_FILE, RUNNING_LOCK
from rst_coherence.compute.proxies import tidy_proxy_settings
from rst_coherence.errors import UnavailableError

_START_SECONDS = 180
_LOG = HOME / "server.log"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_USERS_API = os.environ.get("PREFECT_API_URL")
_QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "false",  # it loses task runs
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_LOGGERS_PREFECT_TASK_RUNS_LEVEL": "WARNING",  # or they bury the progress
    "PREFECT_CLIENT_MAX_RETRIES": "2",
}


def choose_server() -> str:
    """Points Prefect, which must not be imported yet, at a server that may still be starting.

    Call it holding a lease.
    """
    os.environ |= _QUIET | {"PREFECT_HOME": str(HOME)}
    host = urlsplit(_USERS_API).hostname if _USERS_API else "127.0.0.1"
    tidy_proxy_settings(*(name for name in _LOOPBACK if name == host))
    if _USERS_API:
        return _USERS_API
    os.environ["PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED"] = "false"  # it is the same Prefect
    with FileLock(START_LOCK):
        if _is_running():
            _wait_until(_address, _is_running)
        else:
            ADDRESS_FILE.unlink(missing_ok=True)
            process = start_detached("flows.runtime.server", _LOG)
            _wait_until(_address, lambda: process.poll() is None)
    os.environ["PREFECT_API_URL"] = _address()
    return _address()


def wait_for_server(api: str) -> None:
    if _USERS_API:
        _check_users_server(api)
    else:
        _wait_until(lambda: _answers(api), _is_running)


def ui_address(api: str) -> str:
    """Another server may be of any version, but our own has Prefect's newer interface."""
    origin = api.rstrip("/").removesuffix("/api")
    return f"{origin}/v2" if api == _address() else origin


def _check_users_server(api: str) -> None:
    import httpx

    from flows.runtime.client import prefect_client
    from flows.runtime.crashes import mark_crashed

    try:
        with prefect_client() as client:
            client.hello()
            mark_crashed(client, leases()[1])  # our own server does this by itself
    except (httpx.HTTPError, RuntimeError) as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise UnavailableError(
            f"No Prefect server answers at {api} ({cause}). Start it, check Prefect's credentials "
            "and TLS settings, or unset PREFECT_API_URL to use the workspace's own."
        ) from None


def _wait_until(is_ready: Callable[[], object], is_alive: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not is_ready():
        if not is_alive() or time.monotonic() > deadline:
            last_line = _LOG.read_text(errors="replace").strip().rpartition("\n")[2]
            raise UnavailableError(
                f"The Prefect server did not start ({last_line or 'is the disk full?'}). "
                f"See {_LOG}. Deleting {HOME} loses only the history of runs."
            )
        time.sleep(0.05)


def _is_running() -> bool:
    with suppress(Timeout), FileLock(RUNNING_LOCK, timeout=0):
        return False
    return True


def _address() -> str:
    return ADDRESS_FILE.read_text() if ADDRESS_FILE.exists() else ""


def _answers(api: str) -> bool:
    try:
        request(api, "health")
    except (OSError, ValueError):
        return False
    return True
