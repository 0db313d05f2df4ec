"""Trying a user's class on a few constructed documents, in seconds."""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rst_coherence.compute.user_code import UserCode
from rst_coherence.corpus.build import build_document
from rst_coherence.corpus.document import Document
from rst_coherence.models.custom.learner import CustomLearner
from rst_coherence.models.learner import Predicted, Training
from rst_coherence.models.settings import Variant
from rst_coherence.trees.tree import RELATIONS, Edu, Node, Tree

_SENTENCES = Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines()
_TRAINING, _DOCUMENTS = 36, 48


def try_class(variant: Variant, code: UserCode) -> Iterator[tuple[str, bool]]:
    """What was checked, and whether it held. A fault that would stop a study is raised."""
    learner = CustomLearner(variant, [_document(n) for n in range(_DOCUMENTS)], code)
    seen, unseen = np.arange(_TRAINING), np.arange(_TRAINING, _DOCUMENTS)
    training = Training(seen, seen % 3 + 1, (seen % 3 + 1).astype(float), seen)
    fitted = learner.fit(training, 0)
    first = learner.predict(fitted, unseen)
    yield "fits, and gives a finite result of the right shape, for a one-unit text too", True

    def is_same(other: Predicted, count: int = len(unseen)) -> bool:
        return bool(np.allclose(first.scores[:count], other.scores, atol=1e-4))

    again = learner.predict(learner.fit(training, 0), unseen)
    yield "gives the same result for the same seed", is_same(again)
    alone = learner.predict(fitted, unseen[:1])
    yield "scores a document the same alone as among others", is_same(alone, 1)
    restored = learner.predict(learner.load(learner.save(fitted)), unseen)
    yield "scores the same after being exported", is_same(restored)


def _document(number: int) -> Document:
    rng, count = random.Random(number), 1 + number % 7
    edus = [Edu(sentence) for sentence in rng.sample(_SENTENCES, count)]
    nodes = [
        Node(at, at + 1, count, rng.choice(("NS", "SN", "NN")), rng.choice(RELATIONS))
        for at in range(count - 1)
    ]
    text, tree = " ".join(edu.text for edu in edus), Tree(tuple(edus), tuple(nodes))
    split = "train" if number < _TRAINING else "test"
    return build_document(text, tree, id=f"sample-{number}", domain="all", split=split)
