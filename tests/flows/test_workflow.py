"""A finished workspace, with real DVC and Prefect. Each test that changes it takes a copy."""

import json
import re
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from rst_coherence.settings.edit import edited_params
from rst_coherence.storage.template import TEMPLATE_ROOT
from rst_coherence.workspace.check import stale_stages
from tests.flows.workspaces import edit, make_workspace, prefect_ui, sh, stages_run, wait_for

MODEL = """
from helper import WEIGHT

class Mine:
    def __init__(self, seed): pass
    def fit(self, documents, scores): pass
    def predict(self, documents): return [WEIGHT * len(d.sentences) for d in documents]
"""


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """Its Prefect server stays up, for the copies too."""
    folder = make_workspace(tmp_path_factory.mktemp("workflow"))
    with prefect_ui(folder) as listed:
        output = sh(folder, "rst-coherence run")
        sh(folder, "git add --all")
        sh(folder, "git commit -m results")
        wait_for(lambda: all(run["end_time"] for run in listed("flow_runs")))
        wait_for(lambda: sum(run["name"].startswith("run ") for run in listed("task_runs")) == 5)
        yield folder, output, {kind: listed(kind) for kind in ("flow_runs", "artifacts")}, listed


@pytest.fixture
def shared_server(first_run, monkeypatch):
    monkeypatch.setenv("PREFECT_API_URL", first_run[3].api)


@pytest.fixture
def folder(first_run, tmp_path, shared_server):
    return shutil.copytree(
        first_run[0],
        tmp_path / "copy",
        symlinks=True,
        ignore=shutil.ignore_patterns("prefect", "tmp"),
    )


def change(folder, *assignments):
    params = folder / "params.yaml"
    params.write_text(edited_params(params, None, assignments, folder))


def trained(output):
    return dict(re.findall(r"Running stage 'train@(\w+)'.*?runs \d+, reused (\d+)", output, re.S))


def test_the_run_ends_with_the_table_and_a_second_does_nothing(first_run):
    folder, output, *_ = first_run
    assert stages_run(output)[-1] == "report"
    # 54.1 is the exact binomial bound for six right of six.
    assert re.search(r"RST-Rec T\+NS\+R +100.0 +100.0 +100.0 \[54.1, 100.0\]", output)
    assert f"Report: {folder}/results/report.html" in output
    assert not stages_run(sh(folder, "dvc repro"))
    sh(folder, "git grep zebrafish", fails=True)


def test_every_run_is_in_prefect_under_one_parent(first_run):
    _, output, recorded, _ = first_run
    runs, artifacts = recorded.values()
    flows = set(stages_run(output)) - {"code", "inputs"}
    assert {run["name"] for run in runs if run["parent_task_run_id"]} == flows
    assert {run["state_type"] for run in runs} == {"COMPLETED"}
    assert {a["data"] for a in artifacts if a["type"] == "progress"} == {100}
    (parent,) = [run["id"] for run in runs if not run["parent_task_run_id"]]
    (table,) = [a for a in artifacts if a["key"] == "results"]
    assert (
        table["flow_run_id"] == parent and json.loads(table["data"])[0]["Model"] == "RST-Rec T+NS+R"
    )
    assert "zebrafish" not in json.dumps(artifacts)


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        (
            "src/rst_coherence/report/table.py",
            "import io",
            "import io\n",
            "code: src/rst_coherence changed",
        ),
        ("pipeline/serialise.py", None, None, "serialise: code that it runs has changed"),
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
def test_check_on_a_clean_clone_with_no_data(first_run, tmp_path, path, old, new, cause):
    shutil.copytree(first_run[0] / ".git", tmp_path / ".git")
    sh(tmp_path, "git restore .")
    if old:
        edit(tmp_path / path, old, new)
    else:
        (tmp_path / path).unlink()
    assert cause in stale_stages(tmp_path) if cause else stale_stages(tmp_path) == []


def test_after_a_clone_and_a_pull_one_more_seed_trains_one(folder, tmp_path):
    sh(folder, f"dvc remote add --default store {tmp_path}/store")
    sh(folder, "dvc push")
    sh(folder, "git commit --all -m remote")
    sh(tmp_path, "git clone copy clone")
    sh(clone := tmp_path / "clone", "dvc pull")
    assert (clone / "results/report.html").read_bytes() == (
        folder / "results/report.html"
    ).read_bytes()
    output = sh(clone, "dvc exp run -S train.seeds=3")
    assert trained(output) == {"rst_t_ns_r": "2", "length": "1"}
    assert not {"parse", "export"} & set(stages_run(output))
    changes = json.loads(sh(clone, "dvc params diff --json"))["params.yaml"]
    assert changes["train.seeds"]["new"] == 3 and "index.html" in sh(clone, "dvc plots show")


def test_a_comment_reruns_nothing_and_the_reports_code_only_the_report(folder):
    edit(folder / "src/rst_coherence/models/losses.py", "import numpy", "# why\nimport numpy")
    edit(folder / "src/rst_coherence/report/page.html", "At a glance", "In brief")
    assert stages_run(sh(folder, "dvc repro")) == ["code", "report"]
    assert "In brief" in (folder / "results/report.html").read_text()


def test_a_users_row_alone_is_trained_when_it_is_added_and_when_its_helper_changes(folder):
    (folder / "my_models.py").write_text(MODEL)
    (folder / "helper.py").write_text("WEIGHT = 0.5")
    change(folder, "variants.mine={learner: 'my_models:Mine'}", "variants.rst_t_ns_r=null")
    assert trained(sh(folder, "dvc repro aggregate")) == {"mine": "0"}
    assert list(json.loads((folder / "results/metrics.json").read_text())) == [
        "majority",
        "length",
        "mine",
    ]
    (folder / "helper.py").write_text("WEIGHT = 0.6")
    assert "train@mine: code that it runs has changed" in stale_stages(folder)
    assert stages_run(sh(folder, "dvc repro train")) == ["code", "train@mine"]


def test_commands_run_the_workspaces_own_code(folder):
    edit(folder / "src/rst_coherence/cli/study.py", "dvc.lock is out of date. Run", "My own words")
    assert "My own words" in sh(folder / "data", "rst-coherence check", fails=True)


def test_an_input_in_the_root_stays_out_of_git_and_a_temporary_run_finds_it(folder):
    rows = "".join(f"The zebrafish {n}.,{n % 3 + 1}\n" for n in range(20))
    (folder / "my[1].csv").write_text(f"text,label\n{rows}")
    params = folder / "params.yaml"
    params.write_text(re.sub(r"path: .*/gcdc", "path: my[1].csv", params.read_text()))
    assert "ingest" in stages_run(sh(folder, "dvc exp run --temp ingest"))
    sh(folder, "dvc exp run ingest")
    assert sh(folder, "git for-each-ref refs/exps") and not sh(
        folder, "git log --all --oneline -Szebrafish"
    )
    sh(folder, "git commit --all -m mine")
    # In a clone, DVC finds the stage up to date, and adds its inputs without running our code.
    sh(folder, "git clone . ../clone")
    clone = folder.parent / "clone"
    shutil.copy(folder / "my[1].csv", clone)
    shutil.copy(folder / ".git/config", clone / ".git")
    shutil.copytree(folder / ".dvc/cache", clone / ".dvc/cache")
    assert not stages_run(sh(clone, "dvc exp run --single-item ingest -S train.seeds=5"))
    assert sh(clone, "git for-each-ref refs/exps") and not sh(clone, "git log --all -Szebrafish")
    sh(folder, "git add --force my[1].csv")
    assert "git holds a copy of my[1].csv" in sh(folder, "rst-coherence use --set train.seeds=4")


def test_the_example_notebook_runs(first_run):
    notebook = nbformat.read(TEMPLATE_ROOT / "examples/tour.ipynb", as_version=4)
    notebook.cells[1].source += f"\nSTUDY = {str(first_run[0])!r}"
    NotebookClient(notebook, timeout=300).execute()
    pages = "".join(
        o.get("data", {}).get("text/html", "") for c in notebook.cells for o in c.get("outputs", ())
    )
    assert all(part in pages for part in ("rst-tree", "of the rated texts", "rst_t_ns_r"))


def test_a_missing_input_stops_the_run_first_with_advice(folder, first_run):
    edit(folder / "params.yaml", "source: encoder", "source: glove")
    output = sh(folder, "dvc repro", fails=True)
    assert stages_run(output) == ["preflight"] and "vectors.download" in output
    assert "preflight-failure" in {artifact["key"] for artifact in first_run[3]("artifacts")}
