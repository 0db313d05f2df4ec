"""Named numbers that describe a document: its surface, its local coherence and its tree."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from rst_coherence.corpus.document import Document
from rst_coherence.features.encodings.table import Encoding
from rst_coherence.models.losses import Floats
from rst_coherence.models.settings import VariantFlags
from rst_coherence.text.word_lists import word_list
from rst_coherence.trees.tree import RELATIONS

_LINKING = ("adding", "contrasting", "reasoning", "ordering", "exemplifying", "pointing")
_WORD_GROUPS = [word_list(name) for name in _LINKING]
_BACKWARD_OPENERS = word_list("backward_openers")
_REACH = 10  # sentences further apart are not compared, which keeps the work linear


def surface_signals(document: Document) -> list[float]:
    sentences = [sentence.words for sentence in document.sentences if sentence.words]
    tokens = [word for sentence in sentences for word in sentence]
    words = [word.lower() for word in tokens if word[0].isalnum()]
    count, length = max(len(words), 1), np.log1p(document.sizes)
    openers = [sentence[0].lower() in _BACKWARD_OPENERS for sentence in sentences]
    content = [{word.lower()[:6] for word in sentence if len(word) > 3} for sentence in sentences]
    return [
        *length,
        (length[0] - 5.5) ** 2,
        min(len(document.paragraphs), 5),
        len(set(words)) / count**0.5,
        _mean(map(len, words)),
        tokens.count(",") / count,
        _mean(sentence[0][0].islower() for sentence in sentences),
        _mean(openers[:1]),
        _mean(openers[1:]),
        *_spread(np.log([len(sentence) for sentence in sentences])),
        *(np.sqrt(sum(map(words.count, group)) / count) for group in _WORD_GROUPS),
        _mean(bool(a & b) for a, b in pairwise(content)),
        _mean(bool(a & b) for a, b in zip(content, content[2:], strict=False)),
    ]


def local_signals(encoding: Encoding) -> list[float]:
    """How alike neighbouring sentences are, against sentences further apart and the whole."""
    vectors = _unit(encoding.sentences.astype(np.float32))
    apart = [(vectors[:-gap] * vectors[gap:]).sum(1) for gap in range(1, _REACH + 1)]
    to_the_rest = (vectors * _unit(vectors.sum(0) - vectors)).sum(1)
    distant = np.concatenate(apart[1:])
    return [
        *_spread(apart[0]),
        *_spread(distant),
        *_spread(to_the_rest),
        _mean(apart[1]),
        _mean(apart[0]) - _mean(distant),
        _mean(apart[0][:1]),
        _mean(apart[0][-1:]),
        float(vectors[0] @ vectors[-1]),
    ]


def tree_signals(document: Document, encoding: Encoding, flags: VariantFlags) -> list[float]:
    """The tree's shape, and how alike the two sides of its nodes are, by role and relation."""
    tree, count = document.tree, len(document.tree.edus)
    edus = encoding.edus.astype(np.float32)
    totals = np.vstack([0 * edus[:1], edus.cumsum(0)])
    start, split, end = (
        np.array([(n.start, n.split, n.end) for n in tree.nodes], int).reshape(-1, 3).T
    )
    alike = (_unit(totals[split] - totals[start]) * _unit(totals[end] - totals[split])).sum(1)
    offsets = np.array([edu.start for edu in tree.edus], int)
    sentence_of = np.searchsorted([s.end for s in document.sentences], offsets, "right")
    between = sentence_of[start] != sentence_of[end - 1]
    signals = [
        np.log(count),
        np.log(count / len(document.sentences)),
        tree.depth / np.log2(count + 1),
        _mean(((split - start) / (end - start))[between]),
        *_spread(alike[between]),
        _mean(alike[~between]),
    ]
    roles = np.array([node.nuclearity for node in tree.nodes], str)
    if flags.nuclearity:
        heads = list(range(count))
        for node, (left, right) in zip(tree.nodes, tree.children, strict=True):
            heads.append(heads[right if node.nuclearity == "SN" else left])
        lefts, rights = np.array(heads)[np.array(tree.children, int).reshape(-1, 2).T]
        heads_alike = (_unit(edus[lefts]) * _unit(edus[rights])).sum(1)
        signals += [_mean(roles[where] == r) for r in ("NS", "SN") for where in (between, ~between)]
        for chosen in (between & (roles != "NN"), between & (roles == "NN")):
            signals += [_mean(values[chosen], _mean(values)) for values in (alike, heads_alike)]
    if flags.relations:
        relations = np.array([node.relation for node in tree.nodes], str)
        signals += [_mean(relations == relation) ** 0.5 for relation in RELATIONS]
    return signals


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-6)


def _mean(values: Iterable[float], default: float = np.nan) -> float:
    """NaN marks a signal that a document is too short to have; it then counts as average."""
    items = list(values)
    return float(np.mean(items)) if items else default


def _spread(values: ArrayLike) -> list[float]:
    array = np.asarray(values)
    return [array.mean(), array.std(), array.min(), array.max()] if array.size else [np.nan] * 4
