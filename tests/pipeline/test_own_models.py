"""Users' own models and parsers, and ratings on a scale, through the stages."""

import json
import random
import re
import shutil

import pandas as pd
import pytest
from typer.testing import CliRunner

from pipeline.paths import Paths
from pipeline.report import report
from rst_coherence import RstCoherenceError, Scorer
from rst_coherence.cli.main import app
from rst_coherence.storage.template import TEMPLATE_ROOT
from tests.flows.workspaces import edit
from tests.samples import (
    export,
    make_settings,
    only,
    parse,
    prepare,
    prose,
    train,
    train_all,
    write_csv,
)

MANUAL = dict(
    re.findall(
        r"```python\n# (\w+\.py)\n(.*?)```",
        (TEMPLATE_ROOT / "docs/your-model.md").read_text(),
        re.S,
    )
)
SPY = """
class Spy:
    def __init__(self, seed): pass
    def fit(self, documents, scores):
        assert len(documents) == len(scores) and {d.split for d in documents} == {"train"}
    def predict(self, documents):
        assert all(d.label == 0 and d.score is None for d in documents)
        return [float(len(d.sentences)) for d in documents]
"""
CHOSEN = [
    *only("length"),
    "corpus.table.columns.group=source",
    "corpus.table.columns.system=writer",
    "parser.backend=my_parser:Chain",
    "train.seeds=2",
    "export.seeds=2",
    "statistics.resamples=200",
    "encoder.name=no/such-model",
    "vectors.source=glove",
    "variants.mine={learner: 'my_models:Overlap', options: {alpha: 0.1}}",
    "variants.spy={learner: 'spy:Spy'}",
    "variants.peer={column: peer}",
    "export.variant=mine",
]


def write_corpus(path, rating):
    texts = [prose(random.Random(n)) for n in range(150)]
    rows = [[t, rating(t.count(".")), f"s{n // 5}", f"w{n % 5}", -n] for n, t in enumerate(texts)]
    return write_csv(path, [["text", "label", "source", "writer", "peer"], *rows])


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    for name, source in (MANUAL | {"spy.py": SPY}).items():
        (root / name).write_text(source)
    corpus = write_corpus(root / "a.csv", lambda sentences: sentences + 0.25)
    settings = make_settings(*CHOSEN, f"corpus.path={corpus}")
    prepare(settings, Paths(root))
    train_all(settings, Paths(root))
    return root


@pytest.fixture
def study(finished, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    paths = Paths(shutil.copytree(finished, tmp_path / "study"))
    return paths, lambda *more: make_settings(*CHOSEN, f"corpus.path={finished}/a.csv", *more)


def test_rows_have_their_own_names_and_need_no_encoder_or_vectors(study):
    paths, settings = study
    assert len(MANUAL["my_models.py"].splitlines()) < 30
    metrics = json.loads((paths.results / "metrics.json").read_text())
    assert metrics["spy"]["average"]["spearman_by_group"] == pytest.approx(1)
    assert (
        metrics["spy"]["average"]["accuracy"] == 100
        and metrics["mine"]["average"]["spearman"] > 0.8
    )
    peer = pd.read_parquet(paths.predictions("peer"))
    assert metrics["peer"]["average"]["spearman"] == pytest.approx(
        (-peer.id.astype(int)).corr(peer.rating, method="spearman")
    )
    assert (peer.score == 1 - peer.id.astype(int)).all()
    assert "mae" not in metrics["peer"]["average"]
    report(settings(), paths)
    page = (paths.results / "report.html").read_text()
    assert all(
        part in page
        for part in ("mine against the rest", "terciles", "The system alone", "Length alone")
    )


def test_editing_a_file_retrains_its_row_alone_and_a_comment_nothing(study):
    paths, settings = study

    def reused():
        return [train(settings(), paths, name)["reused"] for name in ("mine", "spy")]

    edit(paths.root / "spy.py", "class Spy", "# mine\nclass Spy")
    assert reused() == [2, 2]
    edit(paths.root / "spy.py", "float(len", "-float(len")
    assert reused() == [2, 0] and pd.read_parquet(paths.predictions("spy")).score.max() < 0


def test_outputs_alone_are_enough_to_add_one_seed_or_document(study, finished):
    paths, settings = study
    shutil.rmtree(paths.root / ".rst-coherence")
    assert train(settings("train.seeds=3"), paths, "mine")["reused"] == 2
    rows = pd.read_parquet(paths.repaired).to_dict("records")
    from rst_coherence.corpus.table import CORPUS

    CORPUS.write_rows(paths.repaired, [*rows, rows[0] | {"id": "new", "text": "A new text."}], {})
    assert parse(settings(), paths)["parsed anew"] == 1


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("[1 / 0]", r"variants.spy: spy.py, line 8 \(`return \[1 / 0\]`\): ZeroDivisionError"),
        ("[1.0]", r"variants.spy: spy.py, line 6: predict gave the shape \(1,\)"),
        ("[float('nan')] * len(documents)", "spy.py, line 6: predict gave NaN"),
        ("[[1, 1, 1]] * len(documents)", "do not add up to 1"),
        ("None", "not a table of numbers"),
        ("(", "spy.py, line 8: SyntaxError"),
    ],
)
def test_a_fault_names_the_row_and_the_users_line(study, new, message):
    paths, settings = study
    edit(paths.root / "spy.py", "[float(len(d.sentences)) for d in documents]", new)
    with pytest.raises(RstCoherenceError, match=message):
        train(settings(), paths, "spy")


def test_an_export_carries_the_code_and_asks_before_running_a_strangers(
    study, tmp_path, monkeypatch
):
    paths, settings = study
    export(settings(), paths)
    model = shutil.move(paths.model, tmp_path / "elsewhere")
    stored = pd.read_parquet(paths.predictions("mine")).groupby("id").score.mean()
    text = pd.read_parquet(paths.corpus).set_index("id").text[stored.index[0]]
    shutil.rmtree(paths.root)
    assert Scorer(model).score(text).score == pytest.approx(stored.iloc[0], abs=1e-4)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another user"))
    with pytest.raises(RstCoherenceError, match="--trust-code"):
        Scorer(model)
    assert Scorer(model, trust_code=True).score(text).scale == (3.25, 5.25)


def test_the_check_passes_the_manuals_model_and_catches_an_unseeded_one(study, monkeypatch):
    monkeypatch.chdir(study[0].root)
    assert (
        CliRunner()
        .invoke(app, ["check-model", "my_models:Overlap", "--option", "alpha=2"])
        .exit_code
        == 0
    )
    edit(
        study[0].root / "spy.py",
        "float(len(d.sentences))",
        "__import__('random').SystemRandom().random()",
    )
    done = CliRunner().invoke(app, ["check-model", "spy:Spy"])
    assert done.exit_code == 1 and "FAILED  gives the same result for the same seed" in done.stdout


def test_transfer_between_corpora_shows_a_model_that_does_not_carry_over(study):
    paths, settings = study
    other = write_corpus(paths.root / "b.csv", lambda sentences: 100 - 10 * sentences)
    chosen = settings(
        f"corpus.others.reversed.path={other}",
        "variants.peer=null",
        "evaluation=transfer",
        "report.probes=5",
    )
    prepare(chosen, paths)
    train_all(chosen, paths)
    export(chosen, paths)
    report(chosen, paths)
    matrix = json.loads((paths.results / "statistics.json").read_text())["rows"]["length"][
        "transfer"
    ]
    assert [round(cell["mean"]) for cells in matrix.values() for cell in cells.values()] == [
        1,
        -1,
        -1,
        1,
    ]
    page = (paths.results / "report.html").read_text()
    assert "Transfer of Length" in page and "Shuffled sentences" in page
