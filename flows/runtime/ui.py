"""Keeping a server up, so that its UI can be read."""

import time

from flows.runtime.connection import choose_server, ui_address, wait_for_server
from flows.runtime.leases import lease


def serve_ui() -> None:
    with lease():
        api = choose_server()
        wait_for_server(api)
        print(f"Prefect UI: {ui_address(api)}/runs (Ctrl-C to stop)", flush=True)
        while True:
            time.sleep(3600)
