"""The built wheel, away from the checkout."""

import os
import zipfile
from contextlib import chdir

from hatchling.build import build_wheel

from rst_coherence.storage.template import TEMPLATE_ROOT
from tests.flows.workspaces import edit, sh, stages_run


def test_the_wheel_makes_and_upgrades_a_working_workspace(tmp_path):
    with chdir(TEMPLATE_ROOT):
        wheel = tmp_path / build_wheel(str(tmp_path))
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if "dist-info" not in name} == {"rst_coherence"}
    assert "rst_coherence/py.typed" in names and not any("__pycache__" in name for name in names)
    sh(tmp_path, f"python -m pip install --quiet --no-deps --no-index --target site {wheel.name}")
    site, study = tmp_path / "site", tmp_path / "study"
    nameless = {
        "PYTHONPATH": str(site),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    sh(
        tmp_path,
        "rst-coherence init study --set corpus.demo.passages=60 --set train.seeds=7",
        **nameless,
    )
    assert not (study / "src/rst_coherence/template").exists()
    assert stages_run(sh(study, "dvc repro ingest", **nameless)) == ["preflight", "code", "ingest"]

    edit(study / "pipeline/train.py", "import numpy", "# mine\nimport numpy")
    edit(
        site / "rst_coherence/template/pipeline/train.py",
        "def _tasks",
        "# theirs\ndef _tasks",
    )
    edit(site / "rst_coherence/template/params.yaml", "# Every setting", "# All settings")
    assert "Commit your changes" in sh(study, "rst-coherence upgrade", fails=True, **nameless)
    sh(study, "git commit --all -m mine", **nameless)
    assert "Upgraded" in sh(study, "rst-coherence upgrade", **nameless)
    merged = (study / "pipeline/train.py").read_text() + (study / "params.yaml").read_text()
    assert all(part in merged for part in ("# mine", "# theirs", "# All settings", "seeds: 7"))
    assert "Already" in sh(study, "rst-coherence upgrade", **nameless)
    assert stages_run(sh(study, "dvc repro ingest", **nameless)) == ["code"]
