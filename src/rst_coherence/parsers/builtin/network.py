"""The learned part: a token tagger that finds EDUs, and scorers for splitting spans of them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import get_args

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from rst_coherence.parsers.builtin.features import STATE_SIZE, Features
from rst_coherence.parsers.builtin.layout import CUES, Layout, Splits
from rst_coherence.parsers.builtin.recurrence import Recurrence
from rst_coherence.parsers.builtin.tokens import PARAGRAPH, SHAPES, WORD_BUCKETS
from rst_coherence.trees.tree import RELATIONS, Nuclearity

LABELS: list[tuple[Nuclearity, str]] = list(product(get_args(Nuclearity), RELATIONS))
WIDTH = 176
_DROPOUT = 0.33


class BiLstm(nn.Module):
    """Two one-way LSTMs, since packed sequences are several times slower on a CPU."""

    def __init__(self) -> None:
        super().__init__()
        self.forwards = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True)
        self.backwards = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True)
        self.norm = nn.LayerNorm(WIDTH)

    @cached_property
    def _trained(self) -> Recurrence:
        """A copy of the weights, so for use only once training is over."""
        return Recurrence(self.forwards, self.backwards)

    def forward(self, rows: Tensor, lengths: list[int]) -> Tensor:
        """`rows` (items x width) holds the sequences end to end; so does the result."""
        if len(lengths) == 1 and torch.is_inference_mode_enabled():
            return self.norm(rows + 2 * self._trained(rows))
        order = torch.arange(len(rows)).split(lengths)
        real = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        ahead = pad_sequence(list(order), batch_first=True)
        behind = pad_sequence([part.flip(0) for part in order], batch_first=True)
        inputs = dropout(rows, self.training)
        forwards = self.forwards(F.embedding(ahead, inputs))[0][real]
        backwards = self.backwards(F.embedding(behind, inputs))[0][real]
        both = torch.cat([forwards, backwards.index_select(0, behind[real])], 1)
        return self.norm(rows + 2 * both)


def dropout(rows: Tensor, training: bool, rate: float = _DROPOUT) -> Tensor:
    """Rows draw from 61 masks, as making one for each would take most of a CPU's time."""
    if not training:
        return rows
    masks = (torch.rand(61, rows.shape[1]) >= rate) / (1 - rate)
    return rows * masks.index_select(0, torch.randint(61, (len(rows),)))


class SplitScorer(nn.Module):
    """A hidden layer for (start, split, end), built from parts that are projected once per EDU."""

    def __init__(self, hidden: int, outputs: int) -> None:
        super().__init__()
        self.parts = nn.Linear(WIDTH, 6 * hidden, bias=False)
        self.cues = nn.Linear(CUES, hidden)
        self.output = nn.Linear(hidden, outputs)

    def project(self, edus: Tensor) -> Tensor:
        """The table in which `Splits` looks rows up."""
        first, before, after, last, *sides = self.parts(dropout(edus, self.training)).chunk(6, 1)
        first, after, last = (F.pad(part, (0, 0, 0, 1)) for part in (first, after, last))
        totals = (part.cumsum(0) for part in sides)
        before, left, right = (F.pad(part, (0, 0, 1, 0)) for part in (before, *totals))
        return torch.stack([first, before + after, last, left, right], 1).flatten(0, 1)

    def hidden(self, table: Tensor, splits: Splits) -> Tensor:
        total = F.embedding_bag(splits.terms, table, mode="sum", per_sample_weights=splits.weights)
        return dropout(F.gelu(total + self.cues(splits.cues)), self.training, 0.2)

    def forward(self, table: Tensor, splits: Splits) -> Tensor:
        return self.output(self.hidden(table, splits))


class Network(nn.Module):
    def __init__(self, state_size: int = STATE_SIZE) -> None:
        super().__init__()
        self.states = nn.Linear(state_size, WIDTH)
        self.buckets = nn.Embedding(WORD_BUCKETS, 32)
        self.bucket_projection = nn.Linear(32, WIDTH, bias=False)
        self.shapes = nn.Embedding(SHAPES, WIDTH)
        self.boundaries = nn.Embedding(PARAGRAPH + 1, WIDTH)
        for table in (self.buckets, self.shapes, self.boundaries):
            nn.init.normal_(table.weight, std=0.2)
        self.token_layers = nn.ModuleList([BiLstm(), BiLstm()])
        self.segmenter = nn.Sequential(nn.Linear(2 * WIDTH, 96), nn.GELU(), nn.Linear(96, 1))
        self.pool = nn.Linear(4 * WIDTH + 6, WIDTH)
        self.edu_layer = BiLstm()
        self.splitter = SplitScorer(128, 1)
        self.labeller = SplitScorer(160, len(LABELS))

    def read_tokens(self, features: Features, lengths: Sequence[int]) -> tuple[Tensor, Tensor]:
        """Token states after each layer (tokens x width), for texts laid end to end."""
        rows = self.states(dropout(features.states.float(), self.training, 0.2))
        rows = rows + self.bucket_projection(self.buckets(features.buckets))
        rows = rows + self.shapes(features.shapes) + self.boundaries(features.boundaries)
        lower = self.token_layers[0](rows, list(lengths))
        return lower, self.token_layers[1](lower, list(lengths))

    def edu_logits(self, tokens: Tensor) -> Tensor:
        """Whether an EDU begins at each token."""
        rows = dropout(tokens, self.training)
        return self.segmenter(torch.cat([F.pad(rows, (0, 0, 1, -1)), rows], 1))[:, 0]

    def read_edus(
        self, tokens: Tensor, starts: Tensor, lengths: Tensor, layout: Layout, counts: Sequence[int]
    ) -> Tensor:
        """EDU states (EDUs x width). `counts` is the number of EDUs in each text."""
        pooled = [torch.segment_reduce(tokens, how, lengths=lengths) for how in ("mean", "max")]
        edges = [F.embedding(index, tokens) for index in (starts, starts + lengths - 1)]
        content = dropout(torch.cat([*pooled, *edges], 1), self.training)
        place = torch.cat([layout.opens[:-1], layout.opens[1:], layout.shifts[:-1, :1]], 1)
        rows = self.pool(torch.cat([content, 3 * place, lengths.log()[:, None]], 1))
        return self.edu_layer(rows, list(counts))
