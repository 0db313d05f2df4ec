"""Prefect's client, which knows the user's credentials and TLS settings."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partialmethod
from typing import Any
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

from prefect.client.base import PrefectHttpxAsyncClient, PrefectHttpxSyncClient
from prefect.client.orchestration import SyncPrefectClient
from prefect.context import SyncClientContext

from rst_coherence.errors import UnavailableError


@contextmanager
def prefect_client() -> Iterator[SyncPrefectClient]:
    """A flow that runs inside the block shares this client."""
    _ignore_unneeded_proxies()
    try:
        context = SyncClientContext()
    except (ImportError, ValueError) as error:
        raise UnavailableError(
            f"The proxy to the Prefect server cannot be used ({error}). Mend it, or add the "
            "server's host to NO_PROXY."
        ) from None
    with context:
        yield context.client


@cache
def _ignore_unneeded_proxies() -> None:
    # httpx sets up every proxy in the environment, and fails on some even if it would use none.
    # Prefect makes clients in many places and has no setting for this.
    if proxy_bypass(urlsplit(os.environ["PREFECT_API_URL"]).netloc):
        clients: tuple[Any, ...] = (PrefectHttpxSyncClient, PrefectHttpxAsyncClient)
        for client in clients:
            client.__init__ = partialmethod(client.__init__, trust_env=False)
