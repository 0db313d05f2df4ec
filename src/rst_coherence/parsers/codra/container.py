"""One long-lived CODRA container, and clearing those whose owner has died."""

import io
import socket
import tarfile
import threading
import time
from contextlib import suppress
from typing import Any

import psutil
from docker.types import Ulimit

from rst_coherence.parsers.codra.image import ENGINE_ERRORS
from rst_coherence.parsers.settings import CodraSettings

OWNER_LABEL = "rst-coherence.owner"
_HOME = "/rst-coherence"
# Java 8 may size its heap from the host's memory. The rest is for Java itself and for Python.
_HEAP_SHARE = 0.75
# Java 8 allocates a table as large as the open-file limit, which some engines set to a billion.
# Given one limit, Podman forgets its configured others and may ask for more than the host allows.
_LIMITS = {"nofile": 4096, "nproc": 4096}


def _owner(pid: int) -> str:
    return f"{socket.gethostname()}/{pid}/{psutil.Process(pid).create_time():.0f}"


def clear_orphans(client: Any) -> None:
    """Another workspace's containers, and other machines', are left alone."""
    for container in client.api.containers(all=True, filters={"label": OWNER_LABEL}):
        owner = container["Labels"][OWNER_LABEL]
        host, pid, started = owner.rsplit("/", 2)
        try:
            process = psutil.Process(int(pid))
            alive = abs(process.create_time() - int(started)) < 5 and process.status() != "zombie"
        except psutil.NoSuchProcess:
            alive = False
        if host == socket.gethostname() and not alive:
            with suppress(*ENGINE_ERRORS):
                client.api.remove_container(container["Id"], force=True)


class Container:
    def __init__(self, client: Any, image: str, settings: CodraSettings) -> None:
        self._timeout = settings.timeout_seconds
        self._container = client.containers.create(
            image,
            ["wait", str(round(settings.timeout_seconds) + 300)],
            network_mode="none",
            mem_limit=f"{settings.memory_mb}m",
            environment={"JAVA_TOOL_OPTIONS": f"-Xmx{int(_HEAP_SHARE * settings.memory_mb)}m"},
            ulimits=[Ulimit(name=name, soft=limit, hard=limit) for name, limit in _LIMITS.items()],
            labels={OWNER_LABEL: _owner(psutil.Process().pid)},
            auto_remove=True,
            stop_signal="SIGKILL",
        )
        self._started = False

    def parse(self, text: str) -> tuple[int, str, str] | None:
        """The driver's exit code, output and errors; None if time ran out and it was removed."""
        if not self._started:
            self._container.start()
            self._started = True
        self._container.put_archive(_HOME, _archive(text))
        # The engine cannot end an exec, but ending the container ends it.
        alarm, begun = threading.Timer(self._timeout, self.remove), time.monotonic()
        alarm.daemon = True
        alarm.start()
        try:
            command = ["/bin/sh", f"{_HOME}/driver.sh", "parse"]
            exit_code, streams = self._container.exec_run(command, demux=True)
        except ENGINE_ERRORS:
            if time.monotonic() - begun < self._timeout:
                raise
        finally:
            alarm.cancel()
        if time.monotonic() - begun >= self._timeout:
            return None
        output, errors = ((stream or b"").decode(errors="replace") for stream in streams)
        return -1 if exit_code is None else exit_code, output, errors

    def is_running(self) -> bool:
        self._container.reload()
        return bool(self._container.status == "running")

    def remove(self) -> None:
        with suppress(*ENGINE_ERRORS):
            self._container.kill()
        with suppress(*ENGINE_ERRORS):
            self._container.remove(force=True)


def _archive(text: str) -> bytes:
    content, buffer = text.encode("ascii"), io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        entry = tarfile.TarInfo("input.txt")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()
