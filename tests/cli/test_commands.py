import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from rst_coherence import RstCoherenceError, format_tree, read_tree
from rst_coherence.cli.main import app
from rst_coherence.scoring.cache import CachedRater, cache_folder
from rst_coherence.storage.cache import Cache, fingerprint
from tests.samples import chain, write_gcdc
from tests.scoring.fakes import FakeRater


@pytest.fixture(autouse=True)
def outside_any_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, **options):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)


def test_help_loads_nothing_heavy():
    program = "import sys, rst_coherence.cli.main; print({'torch', 'prefect', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_corpus_and_fix(tmp_path):
    write_gcdc(tmp_path)
    rows = [json.loads(line) for line in run("corpus", "gcdc").stdout.splitlines()]
    assert len(rows) == 48 and list(rows[0]) == ["id", "domain", "split", "label", "text"]
    assert run("fix", "-", input="Thanks\r\n\r\nBob").stdout == "Thanks.\n\nBob."


def test_parse_draws_saves_and_goes_on_past_a_bad_file(tmp_path):
    (tmp_path / "a b.txt").write_text(text := "If it rains tomorrow, we will stay at home.")
    (tmp_path / "bad.txt").write_bytes(b"caf\xe9")
    assert run("parse", input=text).stdout.startswith("Condition\n├─S [1] If it rains tomorrow,\n")
    done = run("parse", ".", "--format", "rs3", "--out", "trees")
    assert done.exit_code == 1 and "bad.txt, line 1" in done.stderr and "--encoding" in done.stderr
    assert len(read_tree("trees/a b.rs3").edus) == 2
    assert (
        len(
            json.loads(run("parse", "--edus", "--format", "json", input="If\nit\nrains").stdout)[
                "edus"
            ]
        )
        == 3
    )


def test_convert_never_overwrites(tmp_path):
    tree = chain(["one", "two"])
    for format in ("dis", "rs3"):
        (tmp_path / f"a.{format}").write_text(format_tree(tree, format))
    assert run("convert", "a.rs3", "--format", "dis").stdout == format_tree(tree, "dis")
    with pytest.raises(RstCoherenceError, match="both be saved"):
        run("convert", ".", "--format", "json", "--out", "x")
    with pytest.raises(RstCoherenceError, match="is an input"):
        run("convert", "a.dis", "--format", "dis", "--out", ".")


def test_doctor_use_and_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    run(
        "init",
        "study",
        "--preset",
        "gcdc",
        "--set",
        "encoder.name=sentence-transformers/all-MiniLM-L6-v2",
    )
    with pytest.raises(RstCoherenceError, match="not empty"):
        run("init", "study")
    monkeypatch.chdir("study")
    done = run("doctor")
    assert done.exit_code == 1
    assert all(
        advice in done.stdout for advice in ("GCDC-corpus", "DOCKER_HOST", "vectors.download")
    )
    run("use", "demo", "--set", "vectors.source=glove", "--set", "vectors.download=true")
    run("use", "--set", "train.seeds=7")  # and keeps the rest
    assert "  seeds: 7\n" in (tmp_path / "study/params.yaml").read_text()
    assert "ok       word vectors (glove, fetched by `dvc repro`)" in run("doctor").stdout
    run("use", "demo", "--set", "vectors.download=false")
    assert run("doctor").exit_code == 0
    Cache(tmp_path / "study/.rst-coherence/cache/seeds").put(fingerprint(1), b"run")
    assert "1 entries" in run("cache", "--prune", "1").stdout
    assert "(1 pruned)" in run("cache", "--prune", "0", "--kind", "seeds").stdout


def test_scores_are_shown_and_pruned_outside_a_workspace_and_other_files_are_spared():
    CachedRater(FakeRater()).rate(["We met.", "We left."])
    (other := cache_folder() / "20/2020.csv").parent.mkdir(exist_ok=True)
    other.write_text("")
    assert run("cache", "--prune", "1").stdout.split()[:3] == ["scores", "2", "entries"]
    assert "(2 pruned)" in run("cache", "--prune", "0").stdout
    assert list(cache_folder().glob("*/*")) == [other]
    with pytest.raises(RstCoherenceError, match="not a workspace"):
        run("cache", "--kind", "seeds")
