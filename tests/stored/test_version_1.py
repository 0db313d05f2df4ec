"""version_1/ is a study of constructed texts, stored in format 1. It is never regenerated."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pipeline.aggregate import aggregate
from pipeline.paths import Paths
from pipeline.report import report
from rst_coherence import Scorer, load_study, read_tree
from rst_coherence.corpus.table import CORPUS
from rst_coherence.parsers.builtin.backend import WEIGHTS
from rst_coherence.parsers.table import PARSES
from rst_coherence.settings.load import load_settings
from rst_coherence.storage.cache import Cache
from tests.samples import train

STORED = Path(__file__).with_name("version_1")
SCORES = json.loads((STORED / "scores.json").read_text())


@pytest.fixture
def paths(tmp_path):
    return Paths(shutil.copytree(STORED, tmp_path / "study"))


@pytest.fixture
def settings():
    return load_settings(STORED / "params.yaml")


def test_the_corpus_and_its_trees_open(paths):
    typed = pd.read_csv(STORED / "texts.csv", dtype={"id": str}).to_dict("list")
    assert CORPUS.read(paths.corpus, list(typed)).to_pydict() == typed
    for row, text in zip(PARSES.read_rows(paths.parses), typed["text"], strict=True):
        (paths.root / "tree.json").write_text(row["tree"])
        assert "".join(edu.text for edu in read_tree(paths.root / "tree.json").edus) == text


def test_predictions_and_statistics_give_the_same_figures(paths, settings):
    report(settings, paths)
    stored = (paths.results / "tables/table1_accuracy.csv").read_text()
    assert "TF-IDF" in stored
    shutil.rmtree(paths.results)
    aggregate(settings, paths)
    report(settings, paths)
    # The intervals have been corrected since, so only the means are compared.
    again = (paths.results / "tables/table1_accuracy.csv").read_text()
    assert re.sub(r"\[.*?\]", "", again) == re.sub(r"\[.*?\]", "", stored)
    now, then = (json.loads((p / "results/metrics.json").read_text()) for p in (paths.root, STORED))
    assert now == then


@pytest.mark.parametrize("name", SCORES["probabilities"])
def test_trees_and_vectors_train_the_same_models(paths, settings, name):
    stored = pd.read_parquet(paths.predictions(name))
    train(settings, paths, name)
    again = pd.read_parquet(paths.predictions(name))
    # The encoder model's held-out predictions saw their own labels then, which is corrected.
    columns = ["seed", "id", "label"] if name == "encoder_rst" else stored.columns
    pd.testing.assert_frame_equal(again[columns], stored[columns], atol=1e-3)


def test_the_study_opens_as_data_frames(paths):
    study = load_study(paths.root)
    assert set(study.predictions.variant) == set(SCORES["probabilities"])
    assert study.trees.tree[0].edus[0].text in study.corpus.text[0]
    accuracy = study.metrics.set_index(["variant", "domain", "metric"])["mean"]
    stored = json.loads((STORED / "results/metrics.json").read_text())
    assert accuracy["tfidf", "average", "accuracy"] == stored["tfidf"]["average"]["accuracy"]


@pytest.mark.parametrize("name", SCORES["probabilities"])
def test_a_model_gives_the_same_score(paths, name):
    # The parser's weights are left out for their size. When they change, keep the old ones here.
    shutil.copyfile(WEIGHTS, paths.root / "models" / name / "parser.safetensors")
    score = Scorer(paths.root / "models" / name).score(SCORES["text"])
    np.testing.assert_allclose(score.probabilities, SCORES["probabilities"][name], atol=2e-3)


def test_a_cache_entry_opens(tmp_path):
    (tmp_path / "ab").mkdir()
    entry = b"rst-coherence cache 1\n" + hashlib.sha256(b"work").digest() + b"work"
    (tmp_path / "ab/abcd").write_bytes(entry)
    assert Cache(tmp_path).get("abcd") == b"work"
