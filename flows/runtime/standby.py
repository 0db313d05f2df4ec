"""A process that imports the slow libraries once for a DVC command, and forks for each stage.

Those imports are most of a short stage. It loads none of the study's own logic, so each stage still
reads that afresh. Its standard input is the socket on which stages arrive from handover.py.
"""

import json
import os
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import psutil

from flows.runtime.connection import choose_server
from flows.runtime.handover import SOCKET, STREAMS, surroundings
from flows.runtime.leases import lease
from rst_coherence.compute.processes import act_for, has_ended

_LIBRARIES = (
    *("prefect.main", "prefect.flow_engine", "prefect.task_engine", "prefect.artifacts"),
    *("pyarrow.parquet", "pandas"),
)
_STOPPING = (signal.SIGINT, signal.SIGTERM)
_POLL_SECONDS = 0.1


def stand_by(pid: int) -> None:
    """Returns only in a fork, which by then has a stage's arguments and streams."""
    dvc, own, api = psutil.Process(pid), surroundings(pid), _server()
    for name in _LIBRARIES:
        import_module(name)
    for number in _STOPPING:  # it has to report how a fork that got them too ended
        signal.signal(number, signal.SIG_IGN)
    with socket.fromfd(0, socket.AF_UNIX, socket.SOCK_STREAM) as listener:
        listener.settimeout(_POLL_SECONDS)
        while not has_ended(dvc):
            with suppress(TimeoutError), listener.accept()[0] as connection:
                streams = socket.recv_fds(connection, 1, len(STREAMS))[1]
                request = json.loads(connection.makefile().readline())
                # Prefect reads its server's address only as it is imported.
                if request["surroundings"] != own or _server() != api:
                    os._exit(0)  # the stage starts another
                if not (fork := os.fork()):
                    _become_stage(request, streams, connection)
                    return
                for stream in streams:
                    os.close(stream)
                code = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
                connection.sendall(f"{code}\n".encode())
    SOCKET.unlink(missing_ok=True)
    os._exit(0)


def _server() -> str:
    with lease():
        return choose_server()


def _become_stage(request: dict[str, Any], streams: list[int], connection: socket.socket) -> None:
    for number in _STOPPING:
        signal.signal(number, signal.SIG_DFL)
    act_for(request["pid"])
    connection.sendall(f"{os.getpid()}\n".encode())
    for theirs, ours in zip(streams, STREAMS, strict=True):
        os.dup2(theirs, ours)
        os.close(theirs)
    output: Any = sys.stdout
    output.reconfigure(line_buffering=output.isatty())
    os.environ["DVC_STAGE"], sys.argv[1:] = request["stage"], request["arguments"]
