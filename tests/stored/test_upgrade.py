"""A workspace and a model made by the release of format 1, with that release's own code."""

import json
import random
import shutil
import subprocess

import pandas as pd
import pytest

from rst_coherence import Scorer
from rst_coherence.settings.load import load_settings
from rst_coherence.storage.template import TEMPLATE_ROOT
from tests.flows.workspaces import processes_in, sh, wait_for
from tests.samples import make_settings, prose, write_csv

RELEASE = "4ef63a2"
# The stages without DVC, which is quicker and leaves the same files.
OLD_STUDY = """
import json, sys
from pipeline import export, paths
from rst_coherence import Scorer
from rst_coherence.settings.load import load_settings
from tests.samples import prepare, train_all
prepare(load_settings(), paths.Paths())
train_all(load_settings(), paths.Paths())
export.export(load_settings(), paths.Paths())
json.dump(Scorer("model").score(open("../text.txt").read()).probabilities, open("../score.json", "w"))
"""
TEXT = "The river rose.We left, e.g. by boat etc. The market [1] shut (Jan.)"


def test_they_upgrade_run_and_score_as_they_did(tmp_path):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=TEMPLATE_ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs the repository's history, back to {RELEASE}")
    (tmp_path / "old.tar").write_bytes(archive.stdout)
    shutil.unpack_archive(tmp_path / "old.tar", old := tmp_path / "old", filter="data")
    rows = [[f"{prose(random.Random(n))}{TEXT * (n % 2)}", n % 3 + 1] for n in range(30)]
    corpus, study = write_csv(tmp_path / "a.csv", [["text", "label"], *rows]), tmp_path / "study"
    removed = [name for name in make_settings().variants if name != "length"]
    chosen = [f"corpus.path={corpus}", "export.variant=length", "encoder.layers=1"]
    options = " --set ".join(["", *chosen, *(f"variants.{name}=null" for name in removed)])
    (tmp_path / "text.txt").write_text(TEXT)
    (tmp_path / "study.py").write_text(OLD_STUDY)
    sh(tmp_path, f"rst-coherence init study{options}", PYTHONPATH=f"{old}/src")
    sh(study, "python ../study.py", PYTHONPATH=f"{old}/src:{old}")
    files = ("data/corpus.parquet", "data/trees.parquet", "data/predictions/length.parquet")
    before = {name: pd.read_parquet(study / name) for name in files}
    score = json.loads((tmp_path / "score.json").read_text())
    assert Scorer(study / "model").score(TEXT).probabilities == pytest.approx(score)

    assert "parser.sentences" in sh(study, "rst-coherence upgrade")
    assert load_settings(study / "params.yaml").encoder.layers == 1
    sh(study, "dvc repro export train")
    for name, table in before.items():
        after = pd.read_parquet(study / name)[table.columns]
        for node in (node for nodes in after.get("nodes", ()) for node in nodes):
            del node["probability"]  # format 1 had none
        pd.testing.assert_frame_equal(after, table)
    assert Scorer(study / "model").score(TEXT).probabilities == pytest.approx(score)
    wait_for(lambda: not processes_in(study), seconds=60)  # its server stops by itself
