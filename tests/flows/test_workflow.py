"""One workspace taken through its life with real DVC and Prefect. The tests run in order."""

import json
import re
import shutil

import pytest

from rst_coherence.settings.edit import edited_params
from rst_coherence.workspace.check import stale_stages
from tests.flows.workspaces import (
    edit,
    make_workspace,
    prefect_ui,
    processes_in,
    sh,
    stages_run,
    wait_for,
)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = make_workspace(tmp_path_factory.mktemp("workflow"))
    output = sh(folder, "rst-coherence run")
    sh(folder, "git add --all")
    sh(folder, "git commit -m results")
    return folder, output


@pytest.fixture
def folder(first_run):
    return first_run[0]


def metrics(folder):
    return json.loads((folder / "results/metrics.json").read_text())


def test_the_run_ends_with_the_table_and_a_second_does_nothing(first_run):
    folder, output = first_run
    assert stages_run(output)[-1] == "report"
    assert re.search(r"RST-Rec T\+NS\+R +100.0 +100.0", output)
    assert f"Report: {folder}/results/report.html" in output
    assert not stages_run(sh(folder, "dvc repro"))
    sh(folder, "git grep zebrafish", fails=True)


def test_every_run_is_in_prefect_under_one_parent(first_run):
    folder, output = first_run
    with prefect_ui(folder) as listed:
        wait_for(lambda: sum(run["name"].startswith("runs ") for run in listed("task_runs")) == 3)
        runs, artifacts = listed("flow_runs"), listed("artifacts")
    assert {run["name"] for run in runs if run["parent_task_run_id"]} == set(stages_run(output))
    assert {run["state_type"] for run in runs} == {"COMPLETED"}
    assert {a["data"] for a in artifacts if a["type"] == "progress"} == {100}
    assert "results" in {a["key"] for a in artifacts} and "zebrafish" not in json.dumps(artifacts)


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        (
            "src/rst_coherence/report/table.py",
            "import io",
            "import io\n",
            "report: src/rst_coherence/report changed",
        ),
        ("pipeline/serialise.py", None, None, "serialise: pipeline/serialise.py was deleted"),
        ("params.yaml", "epochs: 2", "epochs: 3", "train@length: the parameter train changed"),
        ("params.yaml", "workers: null", "workers: 1", None),
        (
            "dvc.yaml",
            "python -m flows encode",
            "python -u -m flows encode",
            "encode: its command changed",
        ),
        (
            "dvc.lock",
            "repaired.parquet\n      hash: md5\n      md5: ",
            "repaired.parquet\n      hash: md5\n      md5: f",
            "parse: it read another data/repaired.parquet than the earlier stage wrote",
        ),
        (
            "results/metrics.json",
            "100.0",
            "99.0",
            "aggregate: results/metrics.json is not what it wrote",
        ),
    ],
    ids=range(7),
)
def test_check_on_a_clean_clone_with_no_data(folder, tmp_path, path, old, new, cause):
    shutil.copytree(folder / ".git", tmp_path / ".git")
    sh(tmp_path, "git restore .")
    if old:
        edit(tmp_path / path, old, new)
    else:
        (tmp_path / path).unlink()
    assert cause in stale_stages(tmp_path) if cause else stale_stages(tmp_path) == []


def test_push_and_pull(folder, tmp_path):
    report = (folder / "results/report.html").read_bytes()
    sh(folder, f"dvc remote add --local --default store {tmp_path}")
    sh(folder, "dvc push")
    for name in ("data", ".dvc/cache"):
        shutil.rmtree(folder / name)
    (folder / "results/report.html").unlink()
    sh(folder, "dvc pull")
    assert (folder / "results/report.html").read_bytes() == report
    assert not stages_run(sh(folder, "dvc repro"))


def test_one_variants_setting_reruns_only_what_it_touches(folder):
    output = sh(folder, "dvc exp run -S variants.rst_t_ns_r.learning_rate=0.000001")
    assert stages_run(output) == ["train@rst_t_ns_r", "aggregate", "report"]
    changes = json.loads(sh(folder, "dvc metrics diff --json"))["results/metrics.json"]
    assert changes["rst_t_ns_r.average.accuracy"]["diff"] < 0
    assert "index.html" in sh(folder, "dvc plots show")


def test_editing_the_report_retrains_nothing(folder):
    edit(folder / "src/rst_coherence/report/page.html", "At a glance", "In brief")
    assert stages_run(sh(folder, "dvc repro")) == ["report"]
    assert "In brief" in (folder / "results/report.html").read_text()


def test_removing_a_variant_removes_its_row(folder):
    params = folder / "params.yaml"
    params.write_text(edited_params(params, None, ["variants.rst_t_ns_r=null"], folder))
    assert stages_run(sh(folder, "dvc repro")) == ["aggregate", "report"]
    assert list(metrics(folder)) == ["majority", "length"]
    assert "up to date" in sh(folder, "rst-coherence check")


def test_a_missing_input_stops_the_run_first_with_advice(folder):
    edit(folder / "params.yaml", "source: encoder", "source: glove")
    output = sh(folder, "dvc repro", fails=True)
    assert stages_run(output) == ["preflight"] and "vectors.download" in output
    with prefect_ui(folder) as listed:
        assert "preflight-failure" in {artifact["key"] for artifact in listed("artifacts")}


def test_the_server_stops_by_itself(folder):
    wait_for(lambda: not processes_in(folder), seconds=60)
