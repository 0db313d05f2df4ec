"""The learned part: a token tagger that finds EDUs, and scorers for splitting spans of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import get_args

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from rst_coherence.parsers.builtin.features import ENCODER_SIZE, LAYERS, Features
from rst_coherence.parsers.builtin.recurrence import run_lstm
from rst_coherence.parsers.builtin.tokens import PARAGRAPH, SENTENCE, SHAPES, WORD_BUCKETS
from rst_coherence.trees.tree import RELATIONS, Nuclearity

LABELS: list[tuple[Nuclearity, str]] = list(product(get_args(Nuclearity), RELATIONS))
WIDTH = 176
_DROPOUT = 0.33
_CUES = 24


class BiLstm(nn.Module):
    """Two one-way LSTMs, since packed sequences are several times slower on a CPU."""

    def __init__(self) -> None:
        super().__init__()
        self.forwards = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True)
        self.backwards = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True)
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, rows: Tensor, lengths: list[int]) -> Tensor:
        """`rows` (items x width) holds the sequences end to end; so does the result."""
        if len(lengths) == 1 and torch.is_inference_mode_enabled():
            ways = run_lstm(self.forwards, rows, False), run_lstm(self.backwards, rows, True)
            return self.norm(rows + 2 * torch.cat(ways, 1))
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


@dataclass(frozen=True)
class Layout:
    """What is known of the EDUs without learning. Rows are fenceposts: one more than EDUs."""

    counts: Tensor  # running totals of tokens, sentence starts and paragraph starts
    opens: Tensor  # whether a sentence, and whether a paragraph, begins here
    topics: Tensor  # running total of the encoder's last layer
    shifts: Tensor  # similarity across this point, at three distances

    def cues(self, start: Tensor, split: Tensor, end: Tensor) -> Tensor:
        """Sizes, boundaries and similarity of the two sides (splits x cues)."""
        inside = F.pad(self.opens, (1, 0))
        sizes = [
            (self.counts[b] - self.counts[a] - inside[a]).log1p() / 2
            for a, b in ((start, split), (split, end))
        ]
        edus = torch.stack([split - start, end - split], 1).float()
        first, last = int(start.min()), int(end.max()) + 1
        if len(start) > last - first:  # many splits over few EDUs share their dot products
            local = self.topics[first:last] - self.topics[first]
            gram, (i, k, j) = local @ local.T, (start - first, split - first, end - first)
            across = gram[k, j] - gram[k, k] - gram[i, j] + gram[i, k]
            left, right = (gram[a, a] - 2 * gram[a, b] + gram[b, b] for a, b in ((i, k), (k, j)))
            similarity = across / (left * right).clamp(min=1e-4).sqrt()
        else:
            middle = self.topics[split]
            similarity = F.cosine_similarity(middle - self.topics[start], self.topics[end] - middle)
        opens = [self.opens[position] for position in (start, split, end)]
        # A split is unlikely where a stronger boundary lies unused inside one of its sides.
        skipped = ((sizes[0] + sizes[1])[:, 1:] > 0) * (1 - opens[1])
        parts = [*sizes, *opens, skipped, edus.log() / 2, edus == 1, 2 * self.shifts[split]]
        whole_sentences = opens[0][:, :1] * opens[2][:, :1]
        parts += [3 * similarity[:, None], skipped.sum(1, True) == 0, whole_sentences]
        return torch.cat(parts, 1)


def make_layout(features: Features, edu_starts: Tensor, lengths: Tensor) -> Layout:
    boundary = F.pad(features.boundaries[edu_starts], (0, 1), value=PARAGRAPH)
    opens = torch.stack([boundary >= SENTENCE, boundary == PARAGRAPH], 1).float()
    counts = F.pad(torch.cat([lengths[:, None], opens[:-1]], 1).cumsum(0), (0, 0, 1, 0))
    last_layer = features.states[:, -ENCODER_SIZE:].float()
    sums = torch.segment_reduce(last_layer, "sum", lengths=lengths)
    topics = F.pad(sums.cumsum(0), (0, 0, 1, 0)) / 16
    here = torch.arange(len(topics))
    shifts = [
        F.cosine_similarity(
            topics - topics[(here - reach).clamp(min=0)],
            topics[(here + reach).clamp(max=len(topics) - 1)] - topics,
        )
        for reach in (1, 3, 7)
    ]
    return Layout(counts, opens, topics, torch.stack(shifts, 1))


class SplitScorer(nn.Module):
    """A hidden layer for (start, split, end), built from parts that are projected once an EDU."""

    def __init__(self, hidden: int, outputs: int) -> None:
        super().__init__()
        self.parts = nn.Linear(WIDTH, 6 * hidden, bias=False)
        self.cues = nn.Linear(_CUES, hidden)
        self.output = nn.Linear(hidden, outputs)

    def project(self, edus: Tensor) -> list[Tensor]:
        first, before, after, last, *means = self.parts(dropout(edus, self.training)).chunk(6, 1)
        at_split = F.pad(before, (0, 0, 1, 0)) + F.pad(after, (0, 0, 0, 1))
        totals = [F.pad(part.cumsum(0), (0, 0, 1, 0)) for part in means]
        return [first.contiguous(), at_split, last.contiguous(), *totals]

    def hidden(self, parts: list[Tensor], splits: Tensor, cues: Tensor) -> Tensor:
        """`splits` is 3 x splits."""
        (first, at_split, last, left, right), (start, split, end) = parts, splits
        take = F.embedding
        total = self.cues(cues) + take(start, first) + take(split, at_split) + take(end - 1, last)
        total = total + (take(split, left) - take(start, left)) / (split - start)[:, None]
        total = total + (take(end, right) - take(split, right)) / (end - split)[:, None]
        return dropout(F.gelu(total), self.training, 0.2)

    def forward(self, parts: list[Tensor], splits: Tensor, cues: Tensor) -> Tensor:
        return self.output(self.hidden(parts, splits, cues))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.states = nn.Linear(len(LAYERS) * ENCODER_SIZE, WIDTH)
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
