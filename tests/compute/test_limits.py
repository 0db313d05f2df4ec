from types import SimpleNamespace

import psutil
import pytest

from rst_coherence.compute import limits
from rst_coherence.compute.workers import default_workers

GB = 2**30
V2 = "0::/job/step", ["/ {}/all rw - cgroup2 cgroup2 rw"]
V1_IN_DOCKER = (
    "4:memory:/docker/1\n3:cpu,cpuacct:/docker/1\n0::/",
    [
        "/docker/1 {}/cpu rw shared:1 - cgroup cgroup rw,cpu,cpuacct",
        "/docker/1 {}/memory rw - cgroup cgroup rw,memory",
    ],
)


@pytest.mark.parametrize(
    ("layout", "files", "workers"),
    [
        (V2, {"all/job/step/cpu.max": "max 100000", "all/job/step/memory.max": "max"}, 64),
        (V2, {"all/job/step/cpu.max": "max 100000", "all/job/cpu.max": "150000 100000"}, 2),
        (V2, {"all/job/memory.max": GB // 2}, 1),
        (
            V2,
            {
                "all/job/memory.max": 8 * GB,
                "all/job/memory.current": 7 * GB,
                "all/job/memory.stat": f"anon 1\ninactive_file {4 * GB}",
            },
            5,
        ),
        (V1_IN_DOCKER, {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100}, 64),
        (V1_IN_DOCKER, {"cpu/cpu.cfs_quota_us": 300, "cpu/cpu.cfs_period_us": 100}, 3),
        (
            V1_IN_DOCKER,
            {"memory/memory.limit_in_bytes": 6 * GB, "memory/memory.usage_in_bytes": 2 * GB},
            4,
        ),
    ],
)
def test_workers_on_a_large_host_follow_the_cgroup(tmp_path, monkeypatch, layout, files, workers):
    mounts = "\n".join(f"36 27 0:32 {line.format(tmp_path)}" for line in layout[1])
    for name, content in (files | {"cgroup": layout[0], "mountinfo": mounts}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(limits, "_PROCESS", tmp_path)
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=512 * GB))
    assert default_workers() == workers
