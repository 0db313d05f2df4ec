"""Original Parseval (Morey et al. 2017), micro-averaged, for trees with different EDUs.

Positions count letters and digits, so tokenisation and spacing make no difference.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any

from rst_coherence.trees.tree import Tree

MEASURES = ("segmentation", "whole_edus", "span", "nuclearity", "relation", "full")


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


def _items(tree: Tree) -> dict[str, set[Any]]:
    edges = [0, *accumulate(sum(map(str.isalnum, edu.text)) for edu in tree.edus)]
    spans = [((edges[n.start], edges[n.end]), n.nuclearity, n.relation) for n in tree.nodes]
    return {
        "segmentation": set(edges) - {0, edges[-1]},
        "whole_edus": set(pairwise(edges)),
        "span": {span for span, _, _ in spans},
        "nuclearity": {(span, nuclearity) for span, nuclearity, _ in spans},
        "relation": {(span, relation) for span, _, relation in spans},
        "full": set(spans),
    }
