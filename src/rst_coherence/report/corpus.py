"""What the corpus and its trees look like: Table 5, failures, relations, depth and examples."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from rst_coherence.corpus.document import LABEL_NAMES, LABELS, Document
from rst_coherence.report.published import COLUMNS, PARSE_COUNTS
from rst_coherence.report.table import Cell, Table

Parses = Sequence[Mapping[str, Any]]
_EXAMPLE_EDUS = 16  # a tree of about this size is readable on a page


def parse_table(parses: Parses, beside_paper: bool) -> Table:
    counts: Counter[tuple[str, str, str]] = Counter()
    for parse in parses:
        lines = ["Examples", "Trees before repair"] if parse["parsed_unrepaired"] else ["Examples"]
        if parse["failure"] is None:
            lines += ["Trees after repair", f"of which {LABEL_NAMES[parse['label'] - 1]}"]
        counts.update((line, parse["split"], parse["domain"]) for line in lines)
    domains = sorted({parse["domain"] for parse in parses})
    splits = [
        s for s in ("train", "dev", "test") if s != "dev" or any(r["split"] == s for r in parses)
    ]
    columns = [(split, domain) for split in splits for domain in domains]
    compared = parses[0]["parsed_unrepaired"] is not None
    caption = "Documents with no tree are left out for every model."
    caption += "" if compared else " Set parser.also_unrepaired to count trees before repair."
    header = ["", *(f"{domain} {split}" for split, domain in columns)]
    table = Table("table5_parses", "Table 5. Documents and trees", caption, header)
    for line, published in PARSE_COUNTS.items():
        cells = []
        for split, domain in columns:
            count, notes = counts[line, split, domain], []
            if beside_paper:
                theirs = published[split][COLUMNS.index(domain)]
                notes.append(f"paper {theirs} ({count - theirs:+})")
            cells.append(Cell(str(count), notes=tuple(notes)))
        if compared or line != "Trees before repair":
            table.add(line, *cells)
    return table


def failure_table(parses: Parses) -> Table:
    caption = "If failures gather in one class, leaving them out changes the task."
    table = Table("failures", "Parse failures", caption, ["Reason", *map(str.title, LABEL_NAMES)])
    counts = Counter((parse["failure"], parse["label"]) for parse in parses if parse["failure"])
    for reason in sorted({reason for reason, _ in counts}):
        table.add(reason, *(str(counts[reason, label]) for label in LABELS))
    return table


class TreeSurvey:
    """By class: relation counts, each tree's depth and size, and a typical document."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self.relations: dict[int, Counter[str]] = defaultdict(Counter)
        self.depths: dict[int, list[int]] = defaultdict(list)
        self.sizes: dict[int, list[int]] = defaultdict(list)
        self.examples: dict[int, Document] = {}
        for document in documents:
            label, tree = document.label, document.tree
            self.relations[label].update(node.relation for node in tree.nodes)
            self.depths[label].append(tree.depth)
            self.sizes[label].append(len(tree.edus))
            rivals = self.examples.get(label, document), document
            self.examples[label] = min(rivals, key=lambda d: abs(len(d.tree.edus) - _EXAMPLE_EDUS))

    def shares(self, relation: str) -> list[float]:
        return [
            100 * self.relations[c][relation] / max(self.relations[c].total(), 1) for c in LABELS
        ]

    def commonest(self) -> list[str]:
        totals = sum(self.relations.values(), Counter[str]())
        return sorted(totals, key=lambda relation: (-totals[relation], relation))

    def table(self) -> Table:
        caption = "Means for each class, and each relation's share of its nodes in percent."
        table = Table("trees", "Trees by class", caption, ["", *map(str.title, LABEL_NAMES)])
        for name, values in (("EDUs", self.sizes), ("Depth", self.depths)):
            table.add(name, *(f"{np.mean(values[c]):.1f}" if values[c] else "" for c in LABELS))
        for relation in self.commonest():
            table.add(relation, *(f"{share:.1f}" for share in self.shares(relation)))
        return table
