"""Random documents of GCDC's shape: 25 EDUs, 10 sentences, 2 paragraphs and 200 words."""

import numpy as np

from rst_coherence.corpus.document import Document, Sentence
from rst_coherence.features.vectors.table import WordVectors
from rst_coherence.models.settings import VariantFlags
from rst_coherence.trees.tree import RELATIONS, Edu, Node, Nuclearity, Tree

_NUCLEARITIES: tuple[Nuclearity, ...] = ("NS", "SN", "NN")
_TREES = {
    "t": {"tree": True},
    "t_ns": {"tree": True, "nuclearity": True},
    "t_ns_r": {"tree": True, "nuclearity": True, "relations": True},
}
PAPER_VARIANTS = {
    name: VariantFlags.model_validate(flags)
    for name, flags in {
        **{f"rst_{name}": flags for name, flags in _TREES.items()},
        "rst_t_ns_r_e": _TREES["t_ns_r"] | {"edus": True},
        "parseq": {"parseq": True},
        **{f"ensemble_{name}": flags | {"parseq": True} for name, flags in _TREES.items()},
    }.items()
}


def random_vectors(rng: np.random.Generator, words: int = 30_000, size: int = 300) -> WordVectors:
    matrix = rng.standard_normal((words, size), np.float32) * np.float32(0.35)
    return WordVectors([f"w{number}" for number in range(words)], matrix)


def random_tree(rng: np.random.Generator, edus: int) -> Tree:
    nodes, pending = [], [(0, edus)]
    while pending:
        start, end = pending.pop()
        if end - start > 1:
            split = int(rng.integers(start + 1, end))
            relation = RELATIONS[rng.integers(len(RELATIONS))]
            nodes.append(Node(start, split, end, _NUCLEARITIES[rng.integers(3)], relation))
            pending += [(start, split), (split, end)]
    return Tree(tuple(Edu(f"unit {number}") for number in range(edus)), tuple(nodes))


def random_document(
    rng: np.random.Generator,
    vocabulary: list[str],
    edus: int = 25,
    sentences: int = 10,
    paragraphs: int = 2,
    words: int = 200,
) -> Document:
    """Words follow Zipf's law, which repeats them a little less than real text does."""
    ranks = np.exp(rng.uniform(0, np.log(len(vocabulary) + 1), words)).astype(int) - 1
    text = [vocabulary[rank] for rank in ranks]

    def cuts(items: int, parts: int) -> list[slice]:
        sizes = 1 + rng.multinomial(items - parts, rng.dirichlet([4.0] * parts))
        return [slice(end - size, end) for size, end in zip(sizes, sizes.cumsum(), strict=True)]

    lines = [Sentence(0, 0, tuple(text[part])) for part in cuts(words, sentences)]
    return Document(
        text="",
        tree=random_tree(rng, edus),
        edu_words=tuple(tuple(text[part]) for part in cuts(words, edus)),
        paragraphs=tuple(tuple(lines[part]) for part in cuts(sentences, paragraphs)),
        label=int(rng.integers(1, 4)),
    )
