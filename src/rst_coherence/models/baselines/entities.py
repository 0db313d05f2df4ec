"""The entity grid (Barzilay and Lapata 2008) and graph (Guinaudeau and Strube 2013).

Every noun is an entity, as in Elsner and Charniak (2011), and mentions match by their spelling.
Roles come from a tagger and word order, where the papers used a full parser.
"""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from textblob.en import parser

from rst_coherence.corpus.document import Document
from rst_coherence.models.baselines.fitted import LinearLearner
from rst_coherence.models.rescaled import RescaledLearner
from rst_coherence.models.settings import Variant

ABSENT, OTHER, OBJECT, SUBJECT = range(4)  # also their weights in the graph
Grid = dict[str, dict[int, int]]  # entity: {sentence: role}
_REACH = 200  # mentions of one entity that the graph links, which keeps the work bounded


def entity_grid(sentences: Sequence[Sequence[str]]) -> Grid:
    grid: Grid = defaultdict(dict)
    for number, words in enumerate(sentences):
        with warnings.catch_warnings(action="ignore"):  # it leaves its lexicon's file open
            tagged = parser.find_tags(list(words))
        role = SUBJECT
        for word, tag in tagged:
            if tag.startswith(("VB", "MD")):
                role = OBJECT
            elif tag in ("IN", "TO"):
                role = OTHER
            elif tag in (",", ":") and role == OTHER and not _has_subject(grid, number, words):
                role = SUBJECT  # what came before was an opening phrase
            elif tag.startswith("NN") and word[0].isalpha():
                mentions = grid[word.lower()]
                mentions[number] = max(role, mentions.get(number, ABSENT))
    return dict(grid)


def _has_subject(grid: Grid, number: int, words: Sequence[str]) -> bool:
    return any(grid.get(word.lower(), {}).get(number) == SUBJECT for word in words[:60])


def transitions(grid: Grid, sentences: int) -> NDArray[np.float64]:
    """Shares of each pair of roles in neighbouring sentences, for rare and salient entities."""
    counts = np.zeros((2, 4, 4))
    for mentions in grid.values():
        table = counts[int(len(mentions) > 1)]
        steps = {
            at for number in mentions for at in (number - 1, number) if 0 <= at < sentences - 1
        }
        for at in steps:
            table[mentions.get(at, ABSENT), mentions.get(at + 1, ABSENT)] += 1
        table[ABSENT, ABSENT] += sentences - 1 - len(steps)
    return (counts / counts.sum((1, 2), keepdims=True).clip(1)).ravel()


def mean_outdegree(grid: Grid, sentences: int) -> float:
    """Of the projection with syntactic weights, each divided by the sentences' distance."""
    total = 0.0
    for mentions in grid.values():
        for (first, role), (second, later) in combinations(list(mentions.items())[:_REACH], 2):
            total += role * later / (second - first)
    return total / sentences


def _grids(documents: Sequence[Document]) -> list[tuple[Grid, int]]:
    texts = ([sentence.words for sentence in document.sentences] for document in documents)
    return [(entity_grid(sentences), len(sentences)) for sentences in texts]


class GridLearner(LinearLearner):
    """The transitions are weighed by the corpus's ratings."""

    penalty = 10.0

    def __init__(self, variant: Variant, documents: Sequence[Document], inputs: None) -> None:
        self.loss = variant.train.loss
        self.counts = np.array([transitions(*grid) for grid in _grids(documents)])


class GraphLearner(RescaledLearner):
    def __init__(self, variant: Variant, documents: Sequence[Document], inputs: None) -> None:
        self.values = np.array([mean_outdegree(*grid) for grid in _grids(documents)])
