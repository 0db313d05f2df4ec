"""Original Parseval (Morey et al. 2017), micro-averaged, for trees with different EDUs.

Positions count letters and digits, so tokenisation and spacing make no difference.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Any

from rst_coherence.trees.tree import Tree

MEASURES = ("segmentation", "whole_edus", "span", "nuclearity", "relation", "full")
_BANDS = 5


def parseval(pairs: Iterable[tuple[Tree, Tree | None]]) -> dict[str, float]:
    """F1 in percent over (gold, predicted). A failed parse is None, and loses its recall."""
    matched: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for gold, predicted in pairs:
        wanted, found = _items(gold), _items(predicted) if predicted else {}
        for measure in MEASURES:
            matched[measure] += len(wanted[measure] & found.get(measure, set()))
            total[measure] += len(wanted[measure]) + len(found.get(measure, ()))
    return {m: 200 * matched[m] / total[m] if total[m] else 100.0 for m in MEASURES}


def by_relation(pairs: Sequence[tuple[Tree, Tree | None]]) -> dict[str, float]:
    """F1 of a span with its relation, for each relation in the gold trees."""
    matched: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for gold, predicted in pairs:
        wanted = _items(gold)["relation"]
        found = _items(predicted)["relation"] if predicted else set()
        matched.update(relation for _, relation in wanted & found)
        total.update(relation for _, relation in (*wanted, *found))
    in_gold = {node.relation for gold, _ in pairs for node in gold.nodes}
    return {relation: 200 * matched[relation] / total[relation] for relation in sorted(in_gold)}


def calibration(pairs: Sequence[tuple[Tree, Tree | None]]) -> dict[str, Any]:
    """In each band of stated probability, how many nodes are wholly right; and the mean gap."""
    bands: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for gold, predicted in pairs:
        wanted = _items(gold)["full"]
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


def _items(tree: Tree) -> dict[str, set[Any]]:
    edges, spans = _edges(tree), _spans(tree)
    return {
        "segmentation": set(edges) - {0, edges[-1]},
        "whole_edus": set(pairwise(edges)),
        "span": {span for span, _, _ in spans},
        "nuclearity": {(span, nuclearity) for span, nuclearity, _ in spans},
        "relation": {(span, relation) for span, _, relation in spans},
        "full": set(spans),
    }
