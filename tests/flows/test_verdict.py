"""Judging a DVC command that stopped outside our flows."""

import json
import time

import pytest
from dvc.cli import main as dvc
from dvc.repo import Repo

from flows.runtime import verdict

STAGES = """
stages:
  first: {cmd: cp source a, deps: [source], outs: [a]}
  second: {cmd: cp a b, deps: [a, missing], outs: [b]}
"""


@pytest.fixture
def judged(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DVC_NO_ANALYTICS", "1")
    monkeypatch.setattr(verdict, "WORKSPACE", tmp_path)
    with Repo.init(no_scm=True) as repo, repo.config.edit() as config:
        config["core"] |= {"analytics": False, "check_update": False}
    for name, text in {"dvc.yaml": STAGES, "params.yaml": "", "source": "1"}.items():
        (tmp_path / name).write_text(text)
    assert dvc(["repro", "--quiet"]) == 255

    def judged(*arguments, ended=None, outcome="completed"):
        command = ["repro", *arguments]
        return verdict.judge({"first": outcome}, 7, tmp_path, command, ended or time.time() + 1)

    return judged


def test_the_verdict_follows_the_stages_and_what_dvc_was_asked_for(judged, tmp_path):
    assert judged() == ("Failed", "DVC ended without finishing second. See its output.")
    assert judged("first").state == "Completed"
    assert judged("first", "--downstream").state == "Failed"
    assert judged("first", outcome="failed") == ("Failed", "first failed.")

    (tmp_path / "source").write_text("edited")
    edited = (tmp_path / "source").stat().st_ctime
    assert judged("first", ended=edited + 1).state == "Failed"
    assert judged("first", ended=edited - 0.001).state == "Completed"

    (tmp_path / ".dvc/tmp/rwlock").write_text(json.dumps({"write": {"b": {"pid": 7, "cmd": ""}}}))
    assert judged("first").state == "Crashed"
