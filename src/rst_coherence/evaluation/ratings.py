"""A corpus's ratings as arrays, with one item for each document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rst_coherence.corpus.document_table import DOCUMENTS
from rst_coherence.corpus.raters import RatersScale
from rst_coherence.corpus.rating_fields import RATING_FIELDS
from rst_coherence.corpus.table import CorpusAbout
from rst_coherence.models.learner import Indices, Training

Array = NDArray[Any]


@dataclass(frozen=True)
class Ratings:
    """`groups` and `systems` are numbered, and None where the corpus has none."""

    ids: Array
    domains: Array
    splits: Array
    labels: Array
    scores: Array  # on the rating scale; the labels, unless every text has a score
    units: Array  # a group's texts and copies of a text share one
    words: Array
    groups: Array | None = None
    systems: Array | None = None
    system_names: tuple[str, ...] = ()  # by their numbers
    known_scale: RatersScale | None = None

    @classmethod
    def of(cls, columns: Mapping[str, Sequence[Any]]) -> "Ratings":
        """Only `label` is required."""
        labels = np.asarray(columns["label"], np.int64)

        def column(name: str, default: object = None) -> Sequence[Any]:
            return columns.get(name, [default] * len(labels))

        scores = np.array(column("score"), float)
        texts = [" ".join(text.split()) for text in column("text", "")]
        groups, systems = column("group"), column("system")
        systems = [name or "?" for name in systems] if any(systems) else []
        return cls(
            ids=np.array(column("id", "")),
            domains=np.array(column("domain", "all")),
            splits=np.array(column("split", "test")),
            labels=labels,
            scores=scores if np.isfinite(scores).all() else labels.astype(float),
            units=_linked(_numbered(texts), _numbered(groups)),
            words=np.array([len(text.split()) for text in texts]),
            groups=_numbered(groups) if any(groups) else None,
            systems=_numbered(systems) if systems else None,
            system_names=tuple(dict.fromkeys(systems)),
        )

    @classmethod
    def read(cls, trees: Path) -> "Ratings":
        return cls.of(DOCUMENTS.read(trees, [*dict(RATING_FIELDS), "text"]).to_pydict())

    @property
    def scale(self) -> RatersScale:
        return self.known_scale or RatersScale.of(self.scores)

    def on_scale_of(self, corpus: CorpusAbout) -> "Ratings":
        """Fixes the scale for every part of these: that of single raters, if they are known."""
        scale = corpus.agreement.scale if corpus.agreement else None
        # A corpus that was joined to theirs may lie outside it.
        if not scale or self.scores.min() < scale.low or self.scores.max() > scale.high:
            scale = self.scale
        return replace(self, known_scale=scale)

    def __getitem__(self, indices: Array) -> "Ratings":
        arrays: dict[str, Any] = {k: v for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **{name: values[indices] for name, values in arrays.items()})

    def __len__(self) -> int:
        return len(self.labels)

    def training(self, indices: Indices, dev: Indices | None = None) -> Training:
        choosing = self.training(dev) if dev is not None and len(dev) else None
        part = self[indices]
        return Training(indices, part.labels, part.scores, part.units, choosing)


def varies_within(values: Array, segments: Array) -> Array:
    """For each segment that occurs, in order, whether its values differ."""
    _, first, segment_of = np.unique(segments, return_index=True, return_inverse=True)
    return np.bincount(segment_of, values != values[first][segment_of]) > 0


def _numbered(names: Sequence[str | None]) -> Array:
    """In order of first use. Each missing name gets a number of its own."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(name or at, len(numbers)) for at, name in enumerate(names)])


def _linked(first: Array, second: Array) -> Array:
    """The same number for documents that are joined by any chain of equal numbers in either."""
    units = np.arange(len(first))
    while True:
        before = units
        for numbers in (first, second):
            lowest = np.full(len(units), len(units))
            np.minimum.at(lowest, numbers, units)
            units = lowest[numbers]
        if (units == before).all():
            return units
