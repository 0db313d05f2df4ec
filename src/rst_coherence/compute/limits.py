"""The cores and memory that this process may use, in a container or a batch job too."""

# loky and Dask read only some cgroup folders, and neither follows a cgroup's ancestors, which is
# where Slurm and systemd put a job's limits.

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_PROCESS = Path("/proc/self")
# A limit, the use counted against it, and the part of that use which the system can take back.
_MEMORY_FILES = (
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.high", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),  # cgroup v1
)


def usable_cores() -> int:
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count()
    limits = [cores or 1]
    for folder in _cgroup_folders("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # no such file, or "max"
                text = " ".join((folder / name).read_text() for name in names)
                quota, period = map(int, text.split())
                if quota > 0:
                    limits.append(math.ceil(quota / period))
    return min(limits)


def available_memory() -> int:
    """In bytes."""
    limits = [psutil.virtual_memory().available]
    for folder in _cgroup_folders("memory"):
        for limit, used, reclaimable in _MEMORY_FILES:
            with suppress(OSError, ValueError):  # no such file, or "max"
                limits.append(
                    int((folder / limit).read_text()) - _in_use(folder, used, reclaimable)
                )
    return max(0, min(limits))


def _in_use(folder: Path, used: str, reclaimable: str) -> int:
    in_use = 0
    with suppress(OSError):  # some sandboxes show only the limit
        in_use = int((folder / used).read_text())
        figures = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
        in_use -= int(figures.get(reclaimable, 0))
    return in_use


def _cgroup_folders(controller: str) -> Iterator[Path]:
    """This process's cgroup and its ancestors, under versions 1 and 2."""
    try:
        memberships = (_PROCESS / "cgroup").read_text(errors="replace").splitlines()
        mounts = (_PROCESS / "mountinfo").read_text(errors="replace").splitlines()
    except OSError:
        return
    groups = {}  # by the kind of file system
    for line in memberships:
        _, controllers, path = line.split(":", 2)
        if not controllers:
            groups["cgroup2"] = PurePosixPath(path)
        elif controller in controllers.split(","):
            groups["cgroup"] = PurePosixPath(path)
    for line in mounts:
        place, _, file_system = line.partition(" - ")
        kind, options = file_system.split()[0], file_system.split()[-1].split(",")
        if kind in groups and (kind == "cgroup2" or controller in options):
            root, mount_point = place.split()[3:5]  # a container mounts only its own part
            for group in (groups[kind], *groups[kind].parents):
                if group.is_relative_to(root):
                    yield mount_point / Path(group.relative_to(root))
