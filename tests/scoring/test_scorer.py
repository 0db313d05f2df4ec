import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from pipeline.paths import Paths
from rst_coherence import RstCoherenceError, Score, Scorer
from rst_coherence.cli.main import app
from rst_coherence.features.pretrained import MINILM, encoder_folder
from rst_coherence.parsers.builtin.backend import SIZES
from rst_coherence.scoring.calibration import fit_temperature, with_temperature
from rst_coherence.scoring.explain import judge_passages
from rst_coherence.scoring.exported import ExportedRater as Rater
from tests.samples import export, make_settings, only, prepare, train_all, write_csv

CHOSEN = [
    "corpus.demo.passages=300",
    "corpus.demo.faults=order",
    "train.seeds=2",
    "export.seeds=2",
    "model.hidden_size=16",
]
OFF_TOPIC = "Whisk the eggs with sugar until the batter is pale and fluffy."


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    paths = Paths(tmp_path_factory.mktemp("demo"))
    settings = make_settings(*CHOSEN, *only("encoder_rst", "rst_t_ns_r_e", "tfidf"))
    prepare(settings, paths)
    train_all(settings, paths)
    for name in settings.variants:
        export(make_settings(*CHOSEN, f"export.variant={name}"), paths)
        shutil.move(paths.model, paths.root / name)
    return paths


def held_out(paths):
    return pd.read_parquet(paths.corpus).query("split == 'test'")


@pytest.mark.parametrize("name", ["encoder_rst", "rst_t_ns_r_e", "tfidf"])
def test_the_scorer_gives_the_pipelines_own_predictions(paths, name):
    texts, scorer = held_out(paths)[:6], Scorer(paths.root / name)
    stored = pd.read_parquet(paths.predictions(name)).set_index("id").filter(like="probability")
    means = stored.groupby("id").mean().loc[texts.id].to_numpy(float)
    scores = scorer.score_all(texts.text)
    assert [score.label for score in scores] == list(means.argmax(1) + 1)
    stored_scores = pd.read_parquet(paths.predictions(name)).groupby("id").score.mean()
    assert [s.score for s in scores] == pytest.approx(list(stored_scores[texts.id]), abs=1e-4)
    expected = with_temperature(means, Rater(paths.root / name).manifest.temperature)
    np.testing.assert_allclose([score.probabilities for score in scores], expected, atol=1e-4)


def test_a_planted_off_topic_sentence_is_found(paths):
    rater, ranks = Rater(paths.root / "encoder_rst"), []
    for document in rater.prepare(list(held_out(paths).query("label == 3").text[:6])):
        at = document.sentences[2].start
        planted = f"{document.text[:at]}{OFF_TOPIC} {document.text[at:]}"
        passages = judge_passages(rater, planted, rater.rate([planted])[0])
        passages.sort(key=lambda p: -p.harm)
        ranks.append([planted[p.start : p.end] for p in passages].index(OFF_TOPIC))
    assert ranks.count(0) >= 4, ranks  # by chance, about one of the six


def test_a_harmful_passage_is_found_by_a_model_that_rewards_length(paths, monkeypatch):
    def rate(texts, paragraphs=None):
        return [Score(2, (0, 1, 0), True, len(t) / 500 - 0.6 * ("Whisk" in t)) for t in texts]

    rater = Rater(paths.root / "tfidf")
    monkeypatch.setattr(rater, "rate", rate)
    text = f"We met. {OFF_TOPIC} We talked for an hour. Then we went home."
    passages = judge_passages(rater, text, rate([text])[0])
    assert [p.harm for p in passages] == pytest.approx([0, 0.6, 0, 0], abs=0.005)
    assert [p.level for p in passages] == [0, 2, 0, 0]
    assert passages[1].figure == rate([text.replace(OFF_TOPIC + " ", "")])[0].score


def test_the_command_scores_files_folders_tables_and_standard_input(paths, tmp_path):
    text = "We met at noon. Then we <b>left</b>."
    (tmp_path / "one.txt").write_bytes(b"\xef\xbb\xbf" + text.encode())
    (tmp_path / "empty.txt").write_text("")
    table = write_csv(tmp_path / "a.csv", [["ID", "Text"], ["007", text]], delimiter=";")
    options = [
        "--json",
        "--model",
        paths.root / "encoder_rst",
        "--explain",
        "--out",
        tmp_path / "why.html",
    ]
    done = CliRunner().invoke(
        app, list(map(str, ["score", tmp_path, table, "-", *options])), input=text
    )
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line.pop("id") for line in lines] == ["one", "007", "stdin"]
    assert (
        lines[0]["probabilities"] == pytest.approx(lines[2]["probabilities"])
        and lines[0]["constructed_labels"]
    )
    assert (
        done.exit_code == 1 and "empty: empty text" in done.stderr and "constructed" in done.stderr
    )
    page = (tmp_path / "why.html").read_text()
    assert (
        "&lt;b&gt;left" in page
        and "<b>left" not in page
        and "rst-tree" in page
        and "constructed" in page
    )


def edited_copy(model, folder, **changes):
    shutil.copytree(model, folder)
    manifest = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(manifest | changes))
    return folder


def test_a_table_is_read_by_the_columns_that_the_model_was_trained_on(paths, tmp_path):
    model = edited_copy(paths.root / "tfidf", tmp_path / "m", text_column="essay", id_column="key")
    rows = [["id", "key", "text", "essay"], ["1", "a\nb", "", "We met. We left."]]

    def score(*arguments):
        arguments = map(str, ["score", "--model", model, *arguments])
        return CliRunner().invoke(app, list(arguments), catch_exceptions=False).stdout

    table = write_csv(tmp_path / "a.csv", rows)
    assert (line := score(table)).startswith("'a\\nb'\t") and line.count("\n") == 1
    tabs = write_csv(tmp_path / "a.txt", rows, delimiter="\t")
    assert score(tabs, "--text-column", "essay") == line
    with pytest.raises(RstCoherenceError, match="is an input"):
        score(table, "--explain", "--out", table)


@pytest.mark.parametrize(
    ("texts", "message"), [("One text.", "list of texts"), (["A.", np.nan], "Text 2 is float")]
)
def test_what_is_not_a_list_of_texts_is_refused(paths, texts, message):
    with pytest.raises(RstCoherenceError, match=message):
        Scorer(paths.root / "tfidf").score_all(texts)


def test_a_text_past_the_limit_is_refused_and_the_others_are_not(paths):
    texts = ["We met.", "a" * 500_001, "We left."]
    first, refused, last = Rater(paths.root / "tfidf").prepare(texts)
    assert (first.text, last.text) == ("We met.", "We left.")
    assert "500,000 characters" in refused.detail


def test_a_model_says_when_other_code_exported_it(paths, tmp_path, caplog):
    Scorer(paths.root / "tfidf")
    assert not caplog.text
    Scorer(edited_copy(paths.root / "tfidf", tmp_path / "m", code="edited"))
    assert "other code" in caplog.text


def test_an_encoder_folder_is_found_from_the_workspace_and_must_not_change(paths, tmp_path):
    shutil.copytree(encoder_folder(MINILM), tmp_path / "mine")
    encoder = make_settings().encoder.model_dump() | {"name": "mine"}
    local = {"encoder": encoder, "encoder_revision": None}
    model = edited_copy(paths.root / "encoder_rst", tmp_path / "model", **local)
    moved, original = (Scorer(m).score(OFF_TOPIC) for m in (model, paths.root / "encoder_rst"))
    assert replace(moved, signature=original.signature) == original
    (tmp_path / "mine/tokenizer.json").write_text("{}")
    with pytest.raises(RstCoherenceError, match="has changed"):
        Scorer(model)


def test_a_damaged_model_is_refused(paths, tmp_path):
    shutil.copytree(paths.root / "tfidf", tmp_path, dirs_exist_ok=True)
    (tmp_path / "weights.safetensors").write_bytes(b"cut")
    with pytest.raises(RstCoherenceError, match="damaged"):
        Scorer(tmp_path)


def test_weights_that_do_not_fit_are_refused_before_any_kernel_runs(paths, tmp_path):
    source = paths.root / "rst_t_ns_r_e"
    variant = json.loads((source / "model.json").read_text())["variant"]
    variant["model"]["hidden_size"] = 40
    with pytest.raises(RstCoherenceError, match="do not fit"):
        Scorer(edited_copy(source, tmp_path / "a", variant=variant)).score(OFF_TOPIC)
    (tmp_path / "glove.txt").write_text("the 1 2 3\n")
    glove = {"source": "glove", "path": "glove.txt"}
    with pytest.raises(RstCoherenceError, match=r"word vectors.*has changed"):
        Scorer(edited_copy(source, tmp_path / "b", vectors=glove))
    with pytest.raises(RstCoherenceError, match="do not fit"):  # format 1 kept no fingerprint
        Scorer(edited_copy(source, tmp_path / "c", vectors=glove, vectors_fingerprint=None)).score(
            "The end."
        )


def test_other_parser_weights_are_refused(paths, tmp_path):
    model = edited_copy(paths.root / "tfidf", tmp_path / "m")
    shutil.copyfile(SIZES["accurate"], model / "parser.safetensors")
    with pytest.raises(RstCoherenceError, match="another parser"):
        Scorer(model).score(OFF_TOPIC)


def test_an_exports_fits_are_cached(paths):
    figures = export(make_settings(*CHOSEN, "train.seeds=9"), paths)
    assert figures["from the cache"] == figures["fits"] == 4


def test_calibration_finds_a_known_temperature():
    rng = np.random.default_rng(0)
    true = rng.dirichlet([2, 2, 2], 4000)
    labels = rng.multinomial(1, true).argmax(1) + 1
    assert fit_temperature(with_temperature(true, 0.5), labels) == pytest.approx(2, rel=0.1)
