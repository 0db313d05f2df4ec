"""Every setting in params.yaml. Each section is defined beside the code that uses it."""

import re
from typing import Any, Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from rst_coherence.compute.devices import Device
from rst_coherence.corpus.settings import CorpusSettings
from rst_coherence.evaluation.settings import Evaluation, StatisticsSettings
from rst_coherence.features.encodings.settings import EncoderSettings
from rst_coherence.features.vectors.settings import VectorSettings
from rst_coherence.models.family import COLUMNS, Input, family_of
from rst_coherence.models.settings import ModelSettings, TrainSettings, Variant
from rst_coherence.models.variants import VariantEntry
from rst_coherence.parsers.settings import ParserSettings
from rst_coherence.scoring.settings import ExportSettings
from rst_coherence.settings.versions import VERSION, with_its_versions_defaults
from rst_coherence.storage.section import Section
from rst_coherence.text.settings import PunctuationSettings

# A name becomes part of a stage's command and of a file name.
_VARIANT_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


class ReportSettings(Section):
    show_text: bool = False
    probes: NonNegativeInt = 0


class ComputeSettings(Section):
    """Where work runs. It changes no result, so no stage depends on it."""

    workers: PositiveInt | None = None
    scheduler: str | None = None


class Settings(Section):
    version: int = Field(1, ge=1, le=VERSION)
    device: Device = "cpu"
    corpus: CorpusSettings = CorpusSettings()
    punctuation: PunctuationSettings = PunctuationSettings()
    parser: ParserSettings = ParserSettings()
    vectors: VectorSettings = VectorSettings()
    encoder: EncoderSettings = EncoderSettings()
    model: ModelSettings = ModelSettings()
    train: TrainSettings = TrainSettings()
    evaluation: Evaluation = "test"
    variants: dict[str, VariantEntry]
    statistics: StatisticsSettings = StatisticsSettings()
    report: ReportSettings = ReportSettings()
    export: ExportSettings = ExportSettings()
    compute: ComputeSettings = ComputeSettings()

    def variant(self, name: str) -> Variant:
        return self.variants[name].resolve(name, self.model, self.train)

    def needing(self, needed: Input) -> list[Variant]:
        """The variants that read this input."""
        return [v for v in map(self.variant, self.variants) if family_of(v).needs == needed]

    def score_columns(self) -> list[str]:
        """The corpus's columns that variants take their scores from."""
        return sorted({variant.source or "" for variant in self.needing(COLUMNS)})

    @model_validator(mode="before")
    @classmethod
    def _from_earlier_versions(cls, params: Any) -> Any:
        return with_its_versions_defaults(params) if isinstance(params, dict) else params

    @model_validator(mode="before")
    @classmethod
    def _training_follows_device(cls, params: Any) -> Any:
        """As `auto`, which the compiled engine takes too. Preflight refuses an absent device."""
        train = params.get("train", {}) if isinstance(params, dict) else None
        if not isinstance(train, dict) or train.get("device"):
            return params
        device = "cpu" if params.get("device", "cpu") == "cpu" else "auto"
        return params | {"train": train | {"device": device}}

    @model_validator(mode="after")
    def _variants_resolve(self) -> Self:
        for name in self.variants:
            try:
                self.variant(name)
            except ValueError as error:
                raise ValueError(f"variants.{name}: {error}") from None
        exported = self.export.variant
        if exported not in self.variants:
            raise ValueError(
                f"export.variant is {exported}, which is not in variants; "
                f"choose from {', '.join(self.variants)}"
            )
        if obstacle := family_of(self.variant(exported)).export_obstacle:
            raise ValueError(f"export.variant is {exported}, but {obstacle}; choose another")
        return self

    @field_validator("variants")
    @classmethod
    def _usable_names(cls, variants: dict[str, VariantEntry]) -> dict[str, VariantEntry]:
        if not variants:
            raise ValueError("list at least one variant")
        for name in variants:
            if not _VARIANT_NAME.fullmatch(name) or name == "majority":
                raise ValueError(
                    f"rename {name!r}: a name is a letter, then letters, digits, _ or -, "
                    "and majority is taken"
                )
        return variants
