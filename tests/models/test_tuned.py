"""Fine-tuning, with a tiny network."""

import random

import numpy as np
import pytest

from rst_coherence.corpus.build import build_document
from rst_coherence.models.learner import Training
from rst_coherence.models.tuned.learner import TunedLearner
from tests.samples import CLASS_RELATIONS, make_settings, prose, sentence_chain, tiny_encoder

LABELS = np.arange(90) % 3 + 1
TRAINING = Training(np.arange(60), LABELS[:60], LABELS[:60].astype(float), np.arange(60))
UNSEEN = np.arange(60, 90)
TREE = "tree: true, nuclearity: true, relations: true"


@pytest.fixture(scope="module")
def learner(tmp_path_factory):
    folder = tiny_encoder(tmp_path_factory.mktemp("encoder"))

    def make(telling, flags="tree: false", options="adapt: true"):
        """The label shows in the words, in the tree or nowhere."""
        documents = []
        for number, label in enumerate(LABELS):
            text = prose(random.Random(number))
            if telling == "words":
                text = text.replace("zebrafish", ("bad", "fair", "good")[label - 1])
            relation = CLASS_RELATIONS[label if telling == "tree" else 1]
            documents.append(build_document(text, sentence_chain(text, relation), "learned"))
        options = f"start: {folder}, learning_rate: 0.01, precision: float32, {options}"
        row = f"variants.tuned={{family: tuned, {flags}, options: {{{options}}}}}"
        return TunedLearner(
            make_settings(row, "model.hidden_size=8").variant("tuned"), documents, None
        )

    return make


def agreement(learner):
    scores = learner.predict(learner.fit(TRAINING, 0), UNSEEN).scores
    return np.corrcoef(scores, LABELS[UNSEEN])[0, 1]


def test_it_learns_from_words_and_not_from_noise(learner):
    assert agreement(learner("words")) > 0.8
    assert abs(agreement(learner("nowhere"))) < 0.45


def test_only_the_parsers_tree_shows_what_lies_in_its_relations(learner):
    assert agreement(learner("tree", TREE, "adapt: false")) > 0.8
    assert (
        abs(agreement(learner("tree", "tree: true", "right_branching: true, adapt: false"))) < 0.45
    )


def test_a_seed_repeats_and_its_saved_model_predicts_the_same(learner):
    tuned = learner("words", TREE, "max_epochs: 1")
    first, again, other = (tuned.fit(TRAINING, seed) for seed in (0, 0, 1))
    scores = [
        tuned.predict(f, UNSEEN).scores.tolist()
        for f in (first, tuned.load(tuned.save(again)), other)
    ]
    assert scores[0] == scores[1] != scores[2]
