"""Original Parseval (Morey et al. 2017), micro-averaged, for trees with different EDUs.

Positions count letters and digits, so tokenisation and spacing make no difference.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Any

from rst_coherence.trees.tree import Tree

MEASURES = ("segmentation", "whole_edus", "span", "nuclearity", "relation", "full")
_BANDS = 5
Pair = tuple[Tree, Tree | None]  # gold and predicted. A failed parse is None, and loses its recall.
Items = set[tuple[str, Any]]  # each under the name that it counts for


def parseval(pairs: Iterable[Pair]) -> dict[str, float]:
    """F1 in percent."""
    return dict.fromkeys(MEASURES, 100.0) | _f1(pairs, _items)


def by_relation(pairs: Sequence[Pair]) -> dict[str, float]:
    """F1 of a span with its relation, for each relation in the gold trees."""
    scores = _f1(pairs, lambda tree: {(relation, span) for span, _, relation in _spans(tree)})
    in_gold = {node.relation for gold, _ in pairs for node in gold.nodes}
    return {relation: scores[relation] for relation in sorted(in_gold)}


def _f1(pairs: Iterable[Pair], items: Callable[[Tree], Items]) -> dict[str, float]:
    matched, total = Counter[str](), Counter[str]()
    for gold, predicted in pairs:
        wanted, found = items(gold), items(predicted) if predicted else set()
        matched.update(name for name, _ in wanted & found)
        total.update(name for name, _ in (*wanted, *found))
    return {name: 200 * matched[name] / total[name] for name in total}


def calibration(pairs: Sequence[Pair]) -> dict[str, Any]:
    """In each band of stated probability, how many nodes are wholly right; and the mean gap."""
    bands: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for gold, predicted in pairs:
        wanted = set(_spans(gold))
        for node, item in zip(predicted.nodes, _spans(predicted), strict=True) if predicted else ():
            if node.probability is not None:
                band = min(int(node.probability * _BANDS), _BANDS - 1)
                bands[band].append((node.probability, item in wanted))
    table, gap = {}, 0.0
    for band, nodes in sorted(bands.items()):
        stated, right = (100 * fmean(column) for column in zip(*nodes, strict=True))
        name = f"{100 * band // _BANDS} to {100 * (band + 1) // _BANDS}%"
        table[name] = {"nodes": len(nodes), "stated": stated, "right": right}
        gap += abs(stated - right) * len(nodes) / sum(map(len, bands.values()))
    return {"mean_gap": gap, **table} if table else {}


def _edges(tree: Tree) -> list[int]:
    return [0, *accumulate(sum(map(str.isalnum, edu.text)) for edu in tree.edus)]


def _spans(tree: Tree) -> list[tuple[tuple[int, int], str, str]]:
    edges = _edges(tree)
    return [((edges[n.start], edges[n.end]), n.nuclearity, n.relation) for n in tree.nodes]


def _items(tree: Tree) -> Items:
    edges = _edges(tree)
    items: Items = {("segmentation", edge) for edge in edges if 0 < edge < edges[-1]}
    items |= {("whole_edus", edu) for edu in pairwise(edges)}
    for span, nuclearity, relation in _spans(tree):
        items |= {("span", span), ("nuclearity", (span, nuclearity))}
        items |= {("relation", (span, relation)), ("full", (span, nuclearity, relation))}
    return items
