import os
from urllib.request import proxy_bypass

import httpx
import pytest

from rst_coherence.compute.proxies import tidy_proxy_settings


@pytest.mark.parametrize(
    ("variables", "direct", "proxied"),
    [
        ({"NO_PROXY": "inside.test"}, "inside.test", "outside.test"),
        ({"no_proxy": "inside.test", "NO_PROXY": "outside.test"}, "inside.test", "outside.test"),
        ({"NO_PROXY": "*"}, "outside.test", None),
        ({"no_proxy": "localhost, *"}, "outside.test", None),
        ({"no_proxy": "[::1],fd00::/8"}, "[::1]", "outside.test"),
        ({"no_proxy": "[::1]:8080"}, "[::1]:8080", "[::1]:9090"),
    ],
)
def test_the_users_exceptions_are_kept_beside_ours(monkeypatch, variables, direct, proxied):
    monkeypatch.setattr(os, "environ", {"HTTP_PROXY": "http://127.0.0.1:9"} | variables)
    tidy_proxy_settings("127.0.0.1")
    with httpx.Client(verify=False) as client:  # it only chooses routes, and sends nothing

        def is_direct(host):
            return client._transport_for_url(httpx.URL(f"http://{host}")) is client._transport

        assert is_direct(direct) and is_direct("127.0.0.1:4200")
        assert proxied is None or not is_direct(proxied)
    assert proxy_bypass("127.0.0.1:4200")  # as Prefect's websockets ask
