"""Everything that a report says about the models: results/statistics.json."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from rst_coherence.corpus.raters import RatersScale
from rst_coherence.corpus.table import CorpusAbout
from rst_coherence.errors import InputError
from rst_coherence.models.settings import Variant

VERSION = 3


class Estimate(BaseModel):
    """`interval` is over seeds and documents. `best`: it beats every rival and reference."""

    mean: float
    seed_margin: float | None
    interval: tuple[float, float]
    best: bool = False


class ClassResults(BaseModel):
    """Each list has the three classes, as means over seeds."""

    precision: list[float]
    recall: list[float]
    f1: list[float]


class VariantResult(BaseModel):
    """`cells` is by domain or "average" and then by metric; None if every seed diverged."""

    title: str
    variant: Variant | None = None
    seeds: int = 1
    is_settled: bool = True
    diverged_seeds: list[int] = []
    parameters: int | None = 0
    device: str = "cpu"
    cells: dict[str, dict[str, Estimate]] | None = None
    classes: ClassResults | None = None
    classes_by_domain: dict[str, ClassResults] = {}
    confusion: list[list[float]] = []
    unused_classes: list[int] = []
    one_class_seeds: int = 0
    seed_quantiles: list[float] = []
    transfer: dict[str, dict[str, Estimate]] = {}  # by what it was trained on, then by domain
    is_constant: bool = False  # it gives every text one score
    is_on_scale: bool = True
    # Where the ratings vary and its scores do not, as means over seeds.
    constant_groups: float = 0
    constant_systems: float = 0

    def cell(self, metric: str, domain: str = "average") -> Estimate | None:
        return (self.cells or {}).get(domain, {}).get(metric)


class Comparison(BaseModel):
    """`effect` is the first variant's mean less the second's. `p` is None with no test."""

    group: str
    question: str
    first: str
    second: str
    metric: str
    effect: float
    interval: tuple[float, float] | None
    p: float | None
    p_holm: float | None = None
    significant: bool = False
    verdict: str = ""
    is_about_trees: bool = False


class SystemMeans(BaseModel):
    """Of the texts that one system wrote. `scores` is by variant."""

    texts: int
    rating: float
    scores: dict[str, float]


class Inputs(BaseModel):
    """What made the results. A source that no variant used is None."""

    corpus: CorpusAbout
    parser: dict[str, str] | None = None
    vectors: dict[str, Any] | None = None
    encoder: dict[str, Any] | None = None
    trees: str | None = None


class Study(BaseModel):
    """`references` are what length alone and the system alone would score.

    In `against_references`, `second` names a reference. Versions 1 and 2 lack those tests, the
    systems and the scale.
    """

    model_config = ConfigDict(populate_by_name=True)

    version: int = VERSION
    domains: dict[str, int]
    groups: int | None = None
    resamples: int
    lead: str = "accuracy"
    transfer_metric: str = "accuracy"
    variants: dict[str, VariantResult] = Field(alias="rows")  # as it has always been stored
    references: dict[str, VariantResult] = {}
    comparisons: list[Comparison]
    against_references: list[Comparison] = []
    systems: dict[str, SystemMeans] = {}
    scale: RatersScale | None = None
    evaluation: str = "test"
    inputs: Inputs


def read_study(path: Path) -> Study:
    try:
        content = json.loads(path.read_bytes())
        if content["version"] > VERSION:
            raise InputError(f"{path} was written by a later release; upgrade rst-coherence.")
        return Study.model_validate(content)
    except (OSError, ValueError, KeyError):
        raise InputError(f"{path} is missing or damaged. Run `dvc repro`.") from None
