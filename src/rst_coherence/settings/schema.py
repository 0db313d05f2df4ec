"""Every setting in params.yaml. Each section is defined beside the code that uses it."""

import re
from typing import Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from rst_coherence.corpus.settings import CorpusSettings
from rst_coherence.evaluation.settings import StatisticsSettings
from rst_coherence.features.encodings.settings import EncoderSettings
from rst_coherence.features.vectors.settings import VectorSettings
from rst_coherence.models.settings import (
    Evaluation,
    ModelSettings,
    TrainSettings,
    Variant,
    VariantSettings,
    resolve_variant,
)
from rst_coherence.parsers.settings import ParserSettings
from rst_coherence.scoring.settings import ExportSettings
from rst_coherence.settings.report import ReportSettings
from rst_coherence.storage.section import Section
from rst_coherence.text.settings import PunctuationSettings

# A name becomes part of a stage's command and of a file name.
_VARIANT_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


class ComputeSettings(Section):
    """Where work runs. It changes no result, so no stage depends on it."""

    workers: PositiveInt | None = None
    scheduler: str | None = None


class Settings(Section):
    version: int = Field(1, ge=1, le=1)
    corpus: CorpusSettings = CorpusSettings()
    punctuation: PunctuationSettings = PunctuationSettings()
    parser: ParserSettings = ParserSettings()
    vectors: VectorSettings = VectorSettings()
    encoder: EncoderSettings = EncoderSettings()
    model: ModelSettings = ModelSettings()
    train: TrainSettings = TrainSettings()
    evaluation: Evaluation = "test"
    variants: dict[str, VariantSettings]
    statistics: StatisticsSettings = StatisticsSettings()
    report: ReportSettings = ReportSettings()
    export: ExportSettings = ExportSettings()
    compute: ComputeSettings = ComputeSettings()

    def variant(self, name: str) -> Variant:
        return resolve_variant(self.variants[name], self.model, self.train)

    @model_validator(mode="after")
    def _variants_resolve(self) -> Self:
        for name, row in self.variants.items():
            where = row.device or self.train.device, row.engine or self.train.engine
            if row.family == "paper" and where == ("cuda", "compiled"):
                raise ValueError(f"variants.{name}: device cuda needs engine: torch")
        if self.export.variant not in self.variants:
            raise ValueError(
                f"export.variant is {self.export.variant}, which is not in variants; "
                f"choose from {', '.join(self.variants)}"
            )
        return self

    @field_validator("variants")
    @classmethod
    def _usable_names(cls, variants: dict[str, VariantSettings]) -> dict[str, VariantSettings]:
        if not variants:
            raise ValueError("list at least one variant")
        for name in variants:
            if not _VARIANT_NAME.fullmatch(name) or name == "majority":
                raise ValueError(
                    f"rename {name!r}: a name is a letter, then letters, digits, _ or -, "
                    "and majority is taken"
                )
        return variants
