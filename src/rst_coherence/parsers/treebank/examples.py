"""Training examples: passages cut afresh from encoded documents in each epoch."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from rst_coherence.parsers.builtin.features import Features
from rst_coherence.parsers.builtin.network import LABELS
from rst_coherence.parsers.builtin.tokens import PARAGRAPH, SENTENCE, Tokens, tokenise
from rst_coherence.parsers.treebank.gum import SPOKEN_GENRES, GoldDocument
from rst_coherence.trees.tree import Node

TAG_SLOTS = 64  # room for each extra objective's classes
NO_TAG = -100
_TOKENS_PER_BATCH = 1100


@dataclass(frozen=True)
class Example:
    """One text, or a batch of them end to end."""

    features: Features
    tags: Tensor  # tokens x (part of speech, dependency label, begins a sentence)
    edu_starts: Tensor  # token numbers
    nodes: Tensor  # nodes x (start, split, end, label, fine relation)
    token_counts: tuple[int, ...]
    edu_counts: tuple[int, ...]


@dataclass(frozen=True)
class EncodedDocument:
    gold: GoldDocument
    clean: Example
    sloppy: Example | None


def encode_documents(
    documents: Sequence[GoldDocument], encode: Callable[[Tokens], Features]
) -> list[EncodedDocument]:
    names: list[dict[str, int]] = [{}, {}, {}]

    def number(kind: int, name: str) -> int:
        return min(names[kind].setdefault(name, len(names[kind])), TAG_SLOTS - 1)

    def numbered(node: Node) -> list[int]:
        label = LABELS.index((node.nuclearity, node.relation))
        return [node.start, node.split, node.end, label, number(2, node.source_relation or "")]

    def example(gold: GoldDocument, text: str) -> Example | None:
        tokens = tokenise(text)
        starts = np.searchsorted(tokens.starts, [edu.start or 0 for edu in gold.tree.edus])
        if not (np.diff(starts, append=len(tokens.words)) > 0).all():
            return None  # an EDU holds no token of its own
        tags = [
            [number(kind, tag) for kind, tag in enumerate(gold.tags.get(at, ()))] or [NO_TAG] * 2
            for at in tokens.starts
        ]
        opens = [[int(at in gold.sentence_starts)] for at in tokens.starts]
        return Example(
            encode(tokens),
            torch.cat([torch.tensor(tags), torch.tensor(opens)], 1),
            torch.from_numpy(starts),
            torch.tensor([numbered(node) for node in gold.tree.nodes]).reshape(-1, 5),
            (len(tokens.words),),
            (len(starts),),
        )

    rng = random.Random(0)
    return [
        EncodedDocument(
            gold, clean, example(gold, _sloppy(gold.text, rng)) if rng.random() < 0.5 else None
        )
        for gold in documents
        if (clean := example(gold, gold.text))
    ]


def _sloppy(text: str, rng: random.Random) -> str:
    """As in a hasty email: capitals, commas and full stops go missing. Offsets stay."""
    lost_capitals = rng.choice([0.0, 0.5, 1.0])
    characters = list(text)
    for index, character in enumerate(text[:-1]):
        if character in ",." and text[index + 1].isspace() and rng.random() < 0.35:
            characters[index] = " "
        elif character.isascii() and rng.random() < lost_capitals:
            characters[index] = character.lower()
    return "".join(characters)


def epoch_batches(documents: Sequence[EncodedDocument], rng: random.Random) -> Iterator[Example]:
    passages = []
    for document in documents:
        if document.gold.genre in SPOKEN_GENRES and rng.random() < 0.3:
            continue
        whole = document.sloppy if document.sloppy and rng.random() < 0.25 else document.clean
        max_words = round(120 * 6 ** rng.random())
        passages += [_cut(whole, *edus, rng) for edus in _ranges(document.gold, max_words)]
    passages.sort(key=lambda passage: passage.token_counts[0] * rng.uniform(0.85, 1.15))
    batches: list[list[Example]] = [[]]
    for passage in passages:
        if sum(member.token_counts[0] for member in batches[-1]) >= _TOKENS_PER_BATCH:
            batches.append([])
        batches[-1].append(passage)
    rng.shuffle(batches)
    return map(_join, batches)


def _ranges(gold: GoldDocument, max_words: int) -> list[tuple[int, int]]:
    """Subtrees, with scraps and parts of a sentence joined to the passage before them."""
    ranges: list[tuple[int, int]] = []
    for start, end in gold.subtrees(max_words):
        scraps = ranges and ranges[-1][1] - ranges[-1][0] < 6 and end - start < 6
        if ranges and (scraps or gold.offset(start) not in gold.sentence_starts):
            start = ranges.pop()[0]
        ranges.append((start, end))
    return ranges


def _cut(whole: Example, start: int, end: int, rng: random.Random) -> Example:
    edges = [*whole.edu_starts.tolist(), whole.token_counts[0]]
    tokens = slice(edges[start], edges[end])
    features = Features(*(part[tokens] for part in whole.features))
    # Many texts come with no paragraph breaks.
    boundaries = features.boundaries.clamp(max=SENTENCE if rng.random() < 0.12 else PARAGRAPH)
    boundaries[0] = PARAGRAPH
    nodes = whole.nodes[(whole.nodes[:, 0] >= start) & (whole.nodes[:, 2] <= end)]
    return Example(
        features._replace(boundaries=boundaries),
        whole.tags[tokens],
        whole.edu_starts[start:end] - edges[start],
        _shifted(nodes, -start),
        (edges[end] - edges[start],),
        (end - start,),
    )


def _shifted(nodes: Tensor, edus: int) -> Tensor:
    return nodes + torch.tensor([edus, edus, edus, 0, 0])


def _join(passages: Sequence[Example]) -> Example:
    token_counts = tuple(passage.token_counts[0] for passage in passages)
    edu_counts = tuple(passage.edu_counts[0] for passage in passages)
    return Example(
        Features(*map(torch.cat, zip(*(p.features for p in passages), strict=True))),
        torch.cat([passage.tags for passage in passages]),
        torch.cat([p.edu_starts + sum(token_counts[:i]) for i, p in enumerate(passages)]),
        torch.cat([_shifted(p.nodes, sum(edu_counts[:i])) for i, p in enumerate(passages)]),
        token_counts,
        edu_counts,
    )
