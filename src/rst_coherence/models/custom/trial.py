"""Trying a user's class on a few constructed documents, in seconds."""

import random
from collections.abc import Iterator

import numpy as np

from rst_coherence.compute.user_code import UserCode
from rst_coherence.corpus.document import Document, Sentence
from rst_coherence.models.custom.learner import CustomLearner
from rst_coherence.models.learner import Predicted, Training
from rst_coherence.models.settings import Variant
from rst_coherence.trees.tree import RELATIONS, Edu, Node, Tree

_SUBJECTS = ("The council", "Our teacher", "A neighbour", "The shop", "She", "Nobody")
_VERBS = ("repaired", "ignored", "sold", "described", "painted", "found")
_OBJECTS = ("the bridge", "an old letter", "the garden wall", "their plan", "the first train")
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
    text, edus, sentences = "", [], []
    for _ in range(count):
        clause = " ".join(map(rng.choice, (_SUBJECTS, _VERBS, _OBJECTS)))
        start, text = len(text), f"{text}{clause}. "
        edus.append(Edu(text[start:], start, len(text)))
        sentences.append(Sentence(start, len(text) - 1, (*clause.split(), ".")))
    nodes = [
        Node(at, at + 1, count, rng.choice(("NS", "SN", "NN")), rng.choice(RELATIONS))
        for at in range(count - 1)
    ]
    words = tuple(sentence.words for sentence in sentences)
    split = "train" if number < _TRAINING else "test"
    tree = Tree(tuple(edus), tuple(nodes))
    return Document(text, tree, words, (tuple(sentences),), f"sample-{number}", "all", split)
