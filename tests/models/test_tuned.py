"""Fine-tuning, with a tiny network."""

import random
from dataclasses import replace

import numpy as np
import pytest

from rst_coherence.corpus.build import build_document
from rst_coherence.models.learner import Training
from rst_coherence.models.tuned.learner import Progress, TunedLearner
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
        variant = f"variants.tuned={{family: tuned, {flags}, options: {{{options}}}}}"
        return TunedLearner(
            make_settings(variant, "model.hidden_size=8").variant("tuned"), documents, None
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


def test_a_stopped_seed_resumes_to_the_same_weights(learner, monkeypatch, tmp_path):
    monkeypatch.setattr("rst_coherence.models.tuned.learner.user_cache_path", lambda _: tmp_path)
    tuned, record, epochs = learner("words", options="max_epochs: 3"), Progress.record, []

    def stop_once_in_the_third(self, epoch, scores):
        epochs.append(epoch)
        if epochs == [0, 1, 2]:
            raise KeyboardInterrupt
        record(self, epoch, scores)

    whole = tuned.save(tuned.fit(TRAINING, 0))
    monkeypatch.setattr(Progress, "record", stop_once_in_the_third)
    with pytest.raises(KeyboardInterrupt):
        tuned.fit(TRAINING, 0)
    tuned.fit(replace(TRAINING, scores=TRAINING.scores * 2), 0)  # other ratings start afresh
    np.testing.assert_equal(tuned.save(tuned.fit(TRAINING, 0)), whole)
    assert epochs == [0, 1, 2, 0, 1, 2, 2]
    assert not list((tmp_path / "checkpoints").iterdir())
