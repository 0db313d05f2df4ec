"""The `corpus` settings."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, NonNegativeInt, field_validator

from rst_coherence.storage.section import NO_PATH, Section
from rst_coherence.text.reading import Markup, Paragraphs

DEMO_PATH = "inputs/demo"
MAX_TEXT_CHARACTERS = 500_000


class Columns(Section):
    """A table may lack id, domain and split while they keep these names."""

    id: str | None = "id"
    text: str = "text"
    label: str = "label"
    domain: str | None = "domain"
    split: str | None = "split"
    group: str | None = None
    system: str | None = None


class TableSettings(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    columns: Columns = Columns()
    score_bins: tuple[float, float] | None = None
    domains: dict[str, str] = {}
    test_fraction: float = Field(0.2, gt=0, lt=1)
    draw: Literal["stable", "stratified"] = "stable"
    classes: list[str] | None = Field(None, min_length=2, max_length=10)
    raters: Literal["rows"] | Annotated[list[str], Field(min_length=1)] | None = None

    @property
    def rating_columns(self) -> list[str]:
        return self.raters if isinstance(self.raters, list) else [self.columns.label]

    @field_validator("score_bins")
    @classmethod
    def _ascending(cls, bins: tuple[float, float] | None) -> tuple[float, float] | None:
        if bins and bins[0] >= bins[1]:
            raise ValueError("the first bound must be below the second")
        return bins


class GcdcSettings(Section):
    label: Literal["labelA", "labelM"] = "labelA"
    yelp_reviews: str = NO_PATH


class DemoSettings(Section):
    passages: int = Field(1500, ge=60, le=1800)
    faults: Literal["links", "order"] = "links"


class OtherCorpus(Section):
    path: str
    table: TableSettings = TableSettings()


class CorpusSettings(Section):
    path: str = DEMO_PATH
    encoding: str = "utf-8"
    paragraphs: Paragraphs = "blank_lines"
    markup: Markup = "auto"
    skip_empty_texts: bool = False
    seed: NonNegativeInt = 0
    gcdc: GcdcSettings = GcdcSettings()
    table: TableSettings = TableSettings()
    demo: DemoSettings = DemoSettings()
    others: dict[str, OtherCorpus] = {}
