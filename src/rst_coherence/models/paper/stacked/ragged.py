"""Each document's rows of integers, kept on the device without padding."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rst_coherence.models.paper.examples import NONE
from rst_coherence.models.paper.stacked.graphs import Integers


class Ragged:
    def __init__(self, tables: Sequence[Integers], device: torch.device) -> None:
        self.lengths = np.array([len(table) for table in tables])
        padding = np.full((1, *tables[0].shape[1:]), NONE)
        self._rows = torch.as_tensor(np.concatenate([*tables, padding]), device=device).long()
        self._ends = torch.as_tensor(self.lengths.cumsum()[:, None], device=device)
        self._starts = self._ends - torch.as_tensor(self.lengths[:, None], device=device)

    def take(self, documents: Tensor, length: int) -> Tensor:
        """Documents x length x the rest of a table's shape, padded with NONE."""
        rows = self._starts[documents] + torch.arange(length, device=documents.device)
        return self._rows[rows.masked_fill_(rows >= self._ends[documents], NONE)]
