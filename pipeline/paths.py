"""Where a workspace keeps each stage's files. dvc.yaml names the same paths."""

from dataclasses import dataclass
from pathlib import Path

from rst_coherence.models.family import COLUMNS, ENCODINGS, WORD_VECTORS
from rst_coherence.storage.cache import CACHE_FOLDER


@dataclass(frozen=True)
class Paths:
    root: Path = Path()

    @property
    def corpus(self) -> Path:
        return self.root / "data/corpus.parquet"

    @property
    def repaired(self) -> Path:
        return self.root / "data/repaired.parquet"

    @property
    def parses(self) -> Path:
        return self.root / "data/parses.parquet"

    @property
    def trees(self) -> Path:
        return self.root / "data/trees.parquet"

    @property
    def results(self) -> Path:
        return self.root / "results"

    @property
    def model(self) -> Path:
        return self.root / "model"

    @property
    def word_vectors(self) -> Path:
        return self.root / WORD_VECTORS.path

    @property
    def encodings(self) -> Path:
        return self.root / ENCODINGS.path

    @property
    def columns(self) -> Path:
        return self.root / COLUMNS.path

    def predictions(self, variant: str) -> Path:
        return self.root / f"data/predictions/{variant}.parquet"

    def stage_metrics(self, stage: str) -> Path:
        return self.results / f"stages/{stage}.json"

    def cache(self, kind: str) -> Path:
        return self.root / CACHE_FOLDER / kind
