"""Reaching a Prefect server: the one in Prefect's settings, or else the workspace's own."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx
from filelock import FileLock
from prefect import settings
from prefect.client.orchestration import SyncPrefectClient
from prefect.context import SyncClientContext

from flows.runtime.crashes import mark_abandoned_runs
from flows.runtime.home import HOME, make_home, start_detached
from flows.runtime.leases import is_locked, lease
from flows.runtime.server import ADDRESS_FILE, RUNNING_LOCK, START_LOCK
from rst_coherence.compute.proxies import tidy_proxy_settings
from rst_coherence.errors import UnavailableError

_LOG = HOME / "server.log"
_OWN_ADVICE = f"See {_LOG} and the disk's free space. Deleting {HOME} loses only past runs' records"
_USERS_ADVICE = (
    "Start it, check Prefect's credentials and TLS settings, or set PREFECT_API_URL to nothing "
    "to use the workspace's own"
)


@contextmanager
def connected(has_answered: bool = False) -> Iterator[SyncPrefectClient]:
    """A flow inside the block shares the client. A server that `has_answered` is waited for."""
    make_home()
    users_api = settings.PREFECT_API_URL.value()
    with lease(), settings.temporary_settings({} if users_api else _own_server()):
        api = settings.PREFECT_API_URL.value()
        tidy_proxy_settings(*{urlsplit(api).hostname or ""} & {"127.0.0.1", "localhost", "::1"})
        try:
            context = SyncClientContext()
        except (ImportError, ValueError) as error:
            raise UnavailableError(f"A proxy setting cannot be used ({error}). Mend it.") from None
        try:
            with context.client as client:
                _wait_for(client, settings.PREFECT_CLIENT_MAX_RETRIES.value() * has_answered)
                with context:
                    mark_abandoned_runs()
                    yield client
        except httpx.HTTPError as error:
            cause = str(error).partition("\n")[0]
            raise UnavailableError(
                f"No Prefect server answers at {api} ({cause}). "
                f"{_USERS_ADVICE if users_api else _OWN_ADVICE}. Finished work is kept."
            ) from None


def _wait_for(client: SyncPrefectClient, retries: int) -> None:
    """Prefect itself retries only once a client has connected."""
    for attempt in range(1, retries + 1):
        if client.api_healthcheck() is None:
            return
        print(f"Waiting for the Prefect server ({attempt} of {retries}).", file=sys.stderr)
        time.sleep(2**attempt)
    client.hello()


def _own_server() -> dict[Any, Any]:
    """Starts it unless it is running, and returns the settings that lead to it."""
    with FileLock(START_LOCK):
        if not is_locked(RUNNING_LOCK):
            ADDRESS_FILE.write_text("")
            process = start_detached(_LOG, "flows.runtime.server")
            while not ADDRESS_FILE.read_text():
                if process.poll() is not None:
                    raise UnavailableError(f"The Prefect server did not start. {_OWN_ADVICE}.")
                time.sleep(0.05)
        origin = ADDRESS_FILE.read_text().removesuffix("/api")  # as an earlier release wrote it
    return {
        settings.PREFECT_API_URL: f"{origin}/api",
        settings.PREFECT_UI_URL: settings.PREFECT_UI_URL.value() or f"{origin}/v2",
        settings.PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED: False,  # it is the same Prefect
        settings.PREFECT_LOCAL_STORAGE_PATH: HOME / "storage",
    }
