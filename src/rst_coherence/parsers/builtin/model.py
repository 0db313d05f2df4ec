"""Text to tree with an ensemble of networks."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from rst_coherence.parsers.builtin.decoding import decode
from rst_coherence.parsers.builtin.layout import make_layout
from rst_coherence.parsers.builtin.network import LABELS
from rst_coherence.parsers.builtin.tokens import PARAGRAPH, Tokens
from rst_coherence.parsers.builtin.weights import Ensemble
from rst_coherence.trees.tree import Edu, Node, Tree


@torch.inference_mode()
def build_tree(
    ensemble: Ensemble, text: str, tokens: Tokens, edu_offsets: Sequence[int] | None = None
) -> Tree:
    """`edu_offsets`, where given, are the characters at which EDUs begin.

    A node's probability is the product of those of its span, its label and its two ends.
    """
    networks, features, count = ensemble.networks, ensemble.encode(tokens), len(tokens.words)
    states = [network.read_tokens(features, [count])[1] for network in networks]
    if edu_offsets is None:
        logits = _mean([n.edu_logits(rows) for n, rows in zip(networks, states, strict=True)])
        logits[tokens.boundaries == PARAGRAPH] = torch.inf
        begins = (logits.numpy() > 0) & tokens.may_begin_edu | (tokens.boundaries == PARAGRAPH)
        starts = torch.from_numpy(np.flatnonzero(begins))
        edges = F.pad(logits[starts].sigmoid(), (0, 1), value=1).tolist()
    else:
        starts = torch.from_numpy(np.searchsorted(tokens.starts, edu_offsets))
        edges = [1.0] * (len(starts) + 1)
    cuts = [0, *tokens.starts[starts.numpy()[1:]].tolist(), len(text)]
    edus = tuple(Edu(text[start:end], start, end) for start, end in pairwise(cuts))
    if len(edus) == 1:
        return Tree(edus, ())

    lengths = starts.diff(append=torch.tensor([count]))
    layout = make_layout(features, starts, lengths)
    units = [
        (network, network.read_edus(rows, starts, lengths, layout, [len(edus)]))
        for network, rows in zip(networks, states, strict=True)
    ]
    splitters = [(network.splitter, network.splitter.project(rows)) for network, rows in units]

    def score(candidates: NDArray[np.int64]) -> NDArray[np.float32]:
        splits = layout.describe(*torch.from_numpy(candidates))
        return _mean([scorer(table, splits) for scorer, table in splitters])[:, 0].numpy()

    spans = decode(len(edus), score)
    chosen = layout.describe(*torch.tensor(list(spans)).T)
    votes = [n.labeller(n.labeller.project(rows), chosen).softmax(1) for n, rows in units]
    shares, labels = (found.tolist() for found in _mean(votes).max(1))
    nodes = []
    for (start, split, end), share, label in zip(spans, shares, labels, strict=True):
        probability = spans[start, split, end] * share * edges[start] * edges[end]
        roles, relation = LABELS[label]
        nodes.append(Node(start, split, end, roles, relation, None, round(probability, 3)))
    return Tree(edus, tuple(nodes))


def _mean(tensors: list[Tensor]) -> Tensor:
    return torch.stack(tensors).mean(0)
