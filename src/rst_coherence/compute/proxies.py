"""The user's proxy settings, in a spelling that every HTTP library here reads alike."""

import os
import re
from urllib.request import getproxies

# httpx raises an error on an IPv6 address in brackets, and on a range of them.
_IPV6_IN_BRACKETS = re.compile(r"\[([0-9a-fA-F:.]+)\](:\d+)?")
_IPV6_RANGE = re.compile(r"\[?([0-9a-fA-F]*:[0-9a-fA-F:.]*)\]?(/\d+)")


def tidy_proxy_settings(*direct_hosts: str) -> None:
    """Rewrites this process's environment. `direct_hosts` join those that need no proxy."""
    proxies = getproxies()  # no_proxy comes before NO_PROXY, and both before the system's settings
    hosts = proxies.pop("no", "").replace(",", " ").split()
    if not (hosts or proxies):
        return
    hosts = ["*"] if "*" in hosts else [*map(_respelled, hosts), *direct_hosts]
    if hosts:
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(dict.fromkeys(hosts))
    if "all" in proxies:  # Prefect's websockets do not read ALL_PROXY
        proxies.setdefault("ws", proxies.get("http", proxies["all"]))
        proxies.setdefault("wss", proxies.get("https", proxies["all"]))
    for scheme, address in proxies.items():
        if scheme in ("http", "https", "ws", "wss", "all"):
            # Desktops write socks://, and httpx refuses all but version 5 even if it needs none.
            os.environ[f"{scheme}_proxy"] = re.sub("^socks(4a?)?://", "socks5://", address)


def _respelled(host: str) -> str:
    if match := _IPV6_IN_BRACKETS.fullmatch(host):
        return f"all://{host}" if match[2] else match[1]
    if match := _IPV6_RANGE.fullmatch(host):
        return f"all://[{match[1]}]{match[2]}"
    return host
