"""What the networks are told about a text's EDUs, and about ways to split a span of them."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from rst_coherence.parsers.builtin.features import ENCODER_SIZE, Features
from rst_coherence.parsers.builtin.tokens import PARAGRAPH, SENTENCE

CUES = 24
PARTS = 5  # rows per fencepost in a scorer's table: first, split, last, left total, right total
_PART_OF_TERM = torch.tensor([0, 1, 2, 3, 3, 4, 4])


@dataclass(frozen=True)
class Splits:
    """For each (start, split, end): a weighted sum of a scorer's table's rows, and cues."""

    terms: Tensor
    weights: Tensor
    cues: Tensor


@dataclass(frozen=True)
class Layout:
    """What is known of the EDUs without learning. Rows are fenceposts: one more than EDUs."""

    counts: Tensor  # running totals of tokens, sentence starts and paragraph starts
    opens: Tensor  # whether a sentence, and whether a paragraph, begins here
    topics: Tensor  # running total of the encoder's last layer
    shifts: Tensor  # similarity across this point, at three distances

    def describe(self, start: Tensor, split: Tensor, end: Tensor) -> Splits:
        """Its terms pick a span's first, middle and last EDUs, and the means of its two sides."""
        posts = torch.stack([start, split, end - 1, split, start, end, split], 1)
        left, right, one = 1 / (split - start), 1 / (end - split), torch.ones(len(start))
        weights = torch.stack([one, one, one, left, -left, right, -right], 1)
        return Splits(PARTS * posts + _PART_OF_TERM, weights, self._cues(start, split, end))

    def _cues(self, start: Tensor, split: Tensor, end: Tensor) -> Tensor:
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
    last_layer = features.states[:, -ENCODER_SIZE:].detach().float()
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
