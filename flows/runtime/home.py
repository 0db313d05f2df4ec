"""Where the workspace keeps Prefect's files, and starting the processes that outlive a stage."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from rst_coherence.errors import UnavailableError
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.template import lasting_root

WORKSPACE = lasting_root(Path.cwd()).resolve()
_NETWORKED = ("nfs", "cifs", "smb", "afs", "ceph", "lustre", "gpfs", "beegfs", "gluster", "sshfs")


def prefect_home(workspace: Path) -> Path:
    """On a local disk, since Prefect's SQLite is in WAL mode, which a network's disk can damage."""
    mounts = {Path(disk.mountpoint): disk.fstype for disk in psutil.disk_partitions(all=True)}
    kind = next((mounts[f] for f in (workspace, *workspace.parents) if f in mounts), "")
    if not any(name in kind for name in _NETWORKED):
        return workspace / ".rst-coherence/prefect"
    return Path(tempfile.gettempdir(), f"rst-coherence-{fingerprint(str(workspace))[:16]}")


HOME = prefect_home(WORKSPACE)


def make_home() -> None:
    HOME.mkdir(0o700, parents=True, exist_ok=True)
    if not HOME.is_relative_to(WORKSPACE) and HOME.lstat().st_uid != os.geteuid():
        raise UnavailableError(f"{HOME} is another user's. Set TMPDIR to a local folder of yours.")


def library_path() -> str:
    return os.pathsep.join(filter(None, (str(WORKSPACE / "src"), os.environ.get("PYTHONPATH"))))


def start_detached(log: Path, module: str, *arguments: str) -> "subprocess.Popen[bytes]":
    with log.open("wb") as stream:
        return subprocess.Popen(
            [sys.executable, "-m", module, *arguments],
            cwd=WORKSPACE,
            env=os.environ | {"PYTHONPATH": library_path()},
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
            start_new_session=True,  # it must not get the stage's Ctrl-C
        )
