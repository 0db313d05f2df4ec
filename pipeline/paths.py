"""Where a workspace keeps each stage's files. dvc.yaml names the same paths."""

from pathlib import Path

from rst_coherence.models.family import COLUMNS, ENCODINGS, WORD_VECTORS
from rst_coherence.storage.cache import CACHE_FOLDER
from rst_coherence.storage.template import lasting_root


class Paths:
    def __init__(self, root: Path = Path()) -> None:
        self.root = root
        self.corpus = root / "data/corpus.parquet"
        self.repaired = root / "data/repaired.parquet"
        self.parses = root / "data/parses.parquet"
        self.trees = root / "data/trees.parquet"
        self.word_vectors = root / WORD_VECTORS.path
        self.encodings = root / ENCODINGS.path
        self.columns = root / COLUMNS.path
        self.results = root / "results"
        self.model = root / "model"

    def predictions(self, variant: str) -> Path:
        return self.root / f"data/predictions/{variant}.parquet"

    def stage_metrics(self, stage: str) -> Path:
        return self.results / f"stages/{stage}.json"

    def cache(self, kind: str) -> Path:
        return lasting_root(self.root) / CACHE_FOLDER / kind
