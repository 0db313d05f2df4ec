"""Handing a DVC stage to a fork of the standby (standby.py), which has imported Prefect already.

This process then only stands in its place for DVC. If anything goes wrong before the fork starts,
the stage runs here as usual.
"""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from rst_coherence.compute.processes import dvc_arguments, dvc_process

SOCKET = Path(".rst-coherence/standby.socket")  # relative, since an address has only 108 bytes
STREAMS = (0, 1, 2)
_PER_STAGE = ("DVC_STAGE", "SHLVL")


def surroundings(dvc: int) -> list[object]:
    """What a fork inherits, and so must be the same for the stage as for the standby."""
    variables = {name: value for name, value in os.environ.items() if name not in _PER_STAGE}
    return [dvc, str(Path.cwd()), sys.executable, variables]


def hand_over() -> None:
    """Returns only if no fork took the stage. Forking after such imports is safe only on Linux."""
    if sys.platform != "linux" or not (dvc := dvc_process()) or dvc_arguments(dvc) is None:
        return
    with suppress(OSError):
        _run_in_fork(dvc.pid)
    with suppress(OSError):
        _start_standby(dvc.pid)
        _run_in_fork(dvc.pid)


def _start_standby(dvc: int) -> None:
    SOCKET.parent.mkdir(exist_ok=True)
    SOCKET.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(SOCKET))
        SOCKET.chmod(0o600)
        listener.listen()
        # It stays in DVC's process group, so that Ctrl-C and Ctrl-Z reach its forks.
        subprocess.Popen(
            [sys.executable, "-m", "flows", "standby", str(dvc)],
            stdin=listener.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )


def _run_in_fork(dvc: int) -> None:
    request = {
        "surroundings": surroundings(dvc),
        "pid": os.getpid(),
        "stage": os.environ["DVC_STAGE"],
        "arguments": sys.argv[1:],
    }
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(SOCKET))
        socket.send_fds(connection, [b" "], STREAMS)
        connection.sendall(f"{json.dumps(request)}\n".encode())
        replies = connection.makefile()
        if not (fork := replies.readline()):
            return

        def pass_on(*_: object) -> None:
            with suppress(ProcessLookupError):
                os.kill(int(fork), signal.SIGTERM)

        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, pass_on)
        code = 1
        try:
            code = int(replies.readline())
            if code < 0:
                print(f"Error: the stage was ended by signal {-code}.", file=sys.stderr)
                code = 128 - code
        finally:
            os._exit(code)  # whatever happened, the stage must not run a second time
