"""The stages together, on a corpus whose trees give the labels away."""

import json
import shutil
import subprocess

import pandas as pd
import pytest

from pipeline.aggregate import aggregate
from pipeline.paths import Paths
from pipeline.report import report
from rst_coherence.report.table import Cell, Table
from tests.samples import (
    make_settings,
    only,
    prepare,
    train,
    train_all,
    write_csv,
    write_gcdc,
)

HOSTILE = "=<script>x</script> 5% & $a_b^{ \\é|"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    chosen = [
        *write_gcdc(folder),
        *only("rst_t_ns_r", "rst_t", "parseq", "length", "tfidf", "encoder", "encoder_rst"),
        *("train.seeds=2", "train.learning_rate=0.01", "train.epochs=4", "model.hidden_size=16"),
        "report.show_text=false",
    ]
    (folder / "trees/Yelp_test/Ftest0_tree.txt").write_text("")
    prepare(make_settings(*chosen), Paths(folder))
    train_all(make_settings(*chosen), Paths(folder))
    return folder, chosen


@pytest.fixture
def study(finished, tmp_path):
    shutil.copytree(finished[0], tmp_path, dirs_exist_ok=True)
    return Paths(tmp_path), lambda *more: make_settings(*finished[1], *more)


def metrics(paths):
    return json.loads((paths.results / "metrics.json").read_text())


def test_outputs_open_in_pandas_and_only_the_trees_solve_the_task(study):
    paths, _ = study
    assert len(trees := pd.read_parquet(paths.trees)) == 47
    assert (
        trees.nodes[0][0]["relation"] == "Joint" and trees.paragraphs[0][0][0]["words"][0] == "The"
    )
    predictions = pd.read_parquet(paths.predictions("parseq"))
    assert predictions.groupby("seed").size().tolist() == [11, 11]  # less the one with no tree
    right = (predictions.label == predictions.prediction).groupby(predictions.domain).mean()
    accuracy = {name: row["average"]["accuracy"] for name, row in metrics(paths).items()}
    assert accuracy["parseq"] == pytest.approx(100 * right.mean())
    assert accuracy["rst_t_ns_r"] == accuracy["encoder_rst"] == 100
    assert max(accuracy[name] for name in ("majority", "rst_t", "encoder", "length", "tfidf")) < 70


def test_finished_seeds_are_reused_only_when_they_are_the_same_work(study):
    paths, settings = study
    before = pd.read_parquet(paths.predictions("rst_t"))

    def reused(*more):
        return train(settings(*more), paths, "rst_t")["reused"]

    assert reused("train.seeds=3", "variants.parseq.epochs=1") == 2
    more = pd.read_parquet(paths.predictions("rst_t"))
    assert more[more.seed < 2].equals(before)
    assert reused("train.learning_rate=0.02") == reused("evaluation=cross_validation") == 0


def test_diverged_runs_are_reported_and_never_averaged(study):
    paths, settings = study
    wild = settings("variants.rst_t.learning_rate=1e30", "variants.rst_t.loss=mse")
    assert "2 of 2 runs diverged" in train(wild, paths, "rst_t")["warnings"][0]
    aggregate(wild, paths)
    report(wild, paths)
    assert "rst_t" not in metrics(paths)
    assert "2 of 2 runs diverged" in (paths.results / "report.html").read_text()


def test_cross_validation_by_domain_never_touches_the_test_split(study):
    paths, settings = study
    chosen = settings(
        *only("rst_t_ns_r"),
        "evaluation=cross_validation",
        "train.domains=separate",
        "train.seeds=1",
    )
    train_all(chosen, paths)
    predictions = pd.read_parquet(paths.predictions("rst_t_ns_r"))
    assert len(predictions) == 36 and predictions.id.str.startswith("train").all()
    assert list(metrics(paths)) == ["majority", "rst_t_ns_r"]
    report(chosen, paths)
    assert "no seed interval" in (paths.results / "report.html").read_text()


def test_a_gcdc_report_stands_beside_the_paper_holds_no_text_and_is_repeatable(study):
    paths, settings = study

    def written():
        report(settings(), paths)
        return {path: path.read_bytes() for path in paths.results.rglob("*.*")}

    files = written()
    page = files[paths.results / "report.html"].decode()
    assert "paper 50.46 (+49.54)" in page and "paper 197 (-195)" in page
    assert (
        "Here 48 texts, labelA; in the paper 4,800 texts" in page
        and "Here files; in the paper CODRA" in page
    )
    assert "no tree in the file" in page and str(paths.root.parent) not in page
    assert not any(b"zebrafish" in content for content in files.values())
    assert written() == files


def test_users_text_stays_text_and_the_latex_compiles(tmp_path, need_tools):
    rows = [
        [f"{HOSTILE}{n}", f"Text {HOSTILE} {n}. It ends.", n % 3 + 1, HOSTILE] for n in range(15)
    ]
    corpus = write_csv(tmp_path / "a.csv", [["id", "text", "label", "domain"], *rows])
    # Reading markup would drop the tags before they reached the page.
    settings = make_settings(f"corpus.path={corpus}", "corpus.markup=none", *only("length"))
    paths = Paths(tmp_path)
    prepare(settings, paths)
    train_all(settings, paths)
    report(settings, paths)
    page = (paths.results / "report.html").read_text()
    assert "<script>x" not in page and "Text =&lt;script&gt;" in page
    assert "How this run differs" not in page and "paper 48.14" not in page
    assert f"'{HOSTILE}" in pd.read_csv(paths.results / "tables/table1_accuracy.csv").columns

    need_tools("pdflatex")
    body = "".join(
        rf"\input{{{path.name}}}\clearpage" for path in (paths.results / "tables").glob("*.tex")
    )
    source = rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{body}\end{{document}}"
    (paths.results / "tables/main.tex").write_text(source)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main.tex"]
    done = subprocess.run(command, cwd=paths.results / "tables", capture_output=True, text=True)
    assert done.returncode == 0 and "table1_accuracy.tex" in done.stdout.replace("\n", ""), (
        done.stdout
    )


def test_numbers_stay_numbers_in_csv():
    table = Table("t", "T", "", ["a", "b", "c"], [[Cell("-1.5"), Cell("-1+cmd"), Cell("@x")]])
    assert table.to_csv().splitlines()[1] == "-1.5,'-1+cmd,'@x"
