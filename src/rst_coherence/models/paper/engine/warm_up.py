"""Compiling every kernel ahead of need, by training on one tiny document."""

import numpy as np

from rst_coherence.corpus.document import Document, Sentence
from rst_coherence.features.vectors.table import WordVectors
from rst_coherence.models.learner import Training
from rst_coherence.models.paper.learner import PaperLearner
from rst_coherence.models.settings import Variant
from rst_coherence.trees.tree import Edu, Node, Tree


def compile_kernels() -> None:
    tree = Tree((Edu("a"), Edu("a")), (Node(0, 1, 2, "NN", "Joint"),))
    document = Document("a a", tree, (("a",), ("a",)), ((Sentence(0, 3, ("a", "a")),),), label=1)
    vectors = WordVectors(["a"], np.ones((1, 2), np.float32))
    training = Training(np.arange(1), np.ones(1, int), np.ones(1), np.arange(1))
    for text in (False, True):  # the trees' kernels are needed first
        variant = Variant(tree=True, nuclearity=True, edus=text, parseq=text)
        PaperLearner(variant, [document], vectors).fit(training, 0)
