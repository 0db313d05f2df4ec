"""Where a workspace keeps what must outlast a run, and what the `code` stage depends on."""

from types import SimpleNamespace

import psutil
import pytest

from flows.runtime.home import prefect_home
from pipeline.paths import Paths
from rst_coherence.settings.load import read_params
from rst_coherence.storage.template import TEMPLATE_ROOT


def test_a_temporary_experiment_uses_the_cache_of_its_own_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("DVC_ROOT", str(tmp_path))
    copy, other = tmp_path / ".dvc/tmp/exps/standalone/a", tmp_path / "another"
    assert Paths(copy).cache("parses") == Paths(tmp_path).cache("parses")
    assert Paths(copy).parses.is_relative_to(copy)
    assert Paths(other).cache("parses").is_relative_to(other)


@pytest.mark.parametrize(("kind", "is_inside"), [("ext4", True), ("nfs4", False), ("cifs", False)])
def test_prefects_database_stays_off_a_networks_disk(tmp_path, monkeypatch, kind, is_inside):
    mounts = {"/": "nfs", str(tmp_path): kind, f"{tmp_path}/study2": "nfs"}
    disks = [SimpleNamespace(mountpoint=point, fstype=name) for point, name in mounts.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: disks)
    assert prefect_home(tmp_path / "study").is_relative_to(tmp_path) == is_inside


def test_the_code_stage_follows_every_setting_that_makes_a_variant():
    followed = read_params(TEMPLATE_ROOT / "dvc.yaml")["stages"]["code"]["params"]
    assert {"variants", "model", "train", "device"} <= set(followed)
