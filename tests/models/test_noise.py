"""No learner may find anything in labels that are pure noise."""

import random
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np
import pytest

from rst_coherence.bench.synthetic import random_vectors
from rst_coherence.corpus.build import build_document
from rst_coherence.features.encodings.table import Encoding
from rst_coherence.models.baselines.entities import (
    OBJECT,
    OTHER,
    SUBJECT,
    entity_grid,
    mean_outdegree,
    transitions,
)
from rst_coherence.models.extended.ridge import _PENALTIES, fit_ridge
from rst_coherence.models.family import ENCODINGS, WORD_VECTORS, family_of
from rst_coherence.models.learner import Training
from rst_coherence.models.ratings import describe_ratings, from_scores
from tests.samples import WORDS, make_settings, prose, rated, sentence_chain

SETTINGS = make_settings("model.hidden_size=8", preset="ellipse")


def centred(values):
    return values - values.mean(0)


@pytest.mark.parametrize(("texts", "copies"), [(40, 1), (100, 1), (30, 3)])
def test_held_out_ridge_predictions_know_nothing_of_random_labels(texts, copies):
    rng, units, found = np.random.default_rng(0), np.repeat(np.arange(texts), copies), []
    for _ in range(12):
        inputs, target = (
            centred(rng.normal(size=(texts, 300))[units]),
            centred(rng.normal(size=texts)[units]),
        )
        found.append(np.corrcoef(fit_ridge(inputs, target, units)[1], target)[0, 1])
    assert abs(np.mean(found)) < 0.15


def test_they_equal_refitting_without_the_unit():
    rng, units = np.random.default_rng(0), np.array([0, 0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 7])
    inputs = centred(10 * rng.normal(size=(12, 4)))
    target = centred(inputs[:, 0] + rng.normal(size=12))

    def slopes(rows, penalty):
        x = centred(inputs[rows])
        return np.linalg.solve(x.T @ x + penalty * np.eye(4), x.T @ target[rows])

    ours, held_out = fit_ridge(inputs, target, units)
    (penalty,) = [p for p in _PENALTIES if np.allclose(slopes(units >= 0, p), ours)]
    expected = [
        (x - inputs[units != u].mean(0)) @ slopes(units != u, penalty)
        for x, u in zip(inputs, units, strict=True)
    ]
    np.testing.assert_allclose(held_out, expected)


@pytest.mark.parametrize(
    "name",
    [
        "ensemble_t_ns_r",
        "length",
        "tfidf",
        "encoder_rst",
        "entity_grid",
        "entity_graph",
        "perplexity",
    ],
)
def test_a_learner_is_at_chance_and_not_sure_of_itself(name):
    rng, variant = np.random.default_rng(0), SETTINGS.variant(name)
    texts = [prose(random.Random(n)) for n in range(260)]
    documents = [
        build_document(t, sentence_chain(t), split="train", label=int(rng.integers(1, 4)))
        for t in texts
    ]

    def encoding(document):
        rows = (9, len(document.sentences), len(document.tree.edus))
        return Encoding(*(rng.normal(size=(count, 200)).astype(np.float16) for count in rows))

    inputs = {
        WORD_VECTORS: replace(random_vectors(rng, len(WORDS), 8), words=WORDS),
        ENCODINGS: map(encoding, documents),
        None: rng.normal(size=260),
    }[family_of(variant).needs]
    learner = resolve_name(family_of(variant).learner_of(variant))(
        variant, [d.unrated() for d in documents], inputs
    )
    predicted = learner.predict(learner.fit(rated(documents, range(60)), 0), np.arange(60, 260))
    assert abs(np.corrcoef(predicted.scores, [d.label for d in documents[60:]])[0, 1]) < 0.2
    assert predicted.probabilities.max(1).mean() < 0.7


def test_a_bare_score_gets_the_class_that_it_falls_in():
    scores = np.array([1, 2, 2.9, 3, 3.1, 4, 5])
    ratings = describe_ratings(
        Training(np.arange(7), np.array([1, 1, 1, 2, 3, 3, 3]), scores, np.arange(7))
    )
    assert list(from_scores(scores, ratings).probabilities.argmax(1) + 1) == [1, 1, 1, 2, 3, 3, 3]


def test_the_entity_grid_and_graph_on_a_worked_example():
    text = [
        "The dog chased a cat in the garden .",
        "The cat climbed a tree .",
        "In the garden , the dog barked .",
    ]
    grid = entity_grid([sentence.split() for sentence in text])
    assert grid == {
        "dog": {0: SUBJECT, 2: SUBJECT},
        "cat": {0: OBJECT, 1: SUBJECT},
        "garden": {0: OTHER, 2: OTHER},
        "tree": {1: OBJECT},
    }
    assert mean_outdegree(grid, 3) == pytest.approx((3 * 3 / 2 + 2 * 3 + 1 / 2) / 3)
    rare, salient = transitions(grid, 3).reshape(2, 4, 4)
    assert (rare[0, OBJECT], salient[SUBJECT, 0], salient[OBJECT, SUBJECT]) == pytest.approx(
        (1 / 2, 2 / 6, 1 / 6)
    )
