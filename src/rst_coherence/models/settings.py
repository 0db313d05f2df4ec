"""The `model`, `train` and `variants` settings."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from rst_coherence.storage.section import Section

Loss = Literal["cross_entropy", "weighted", "ordinal", "mse"]
Engine = Literal["compiled", "torch"]
Architecture = Literal["described", "released"]
Evaluation = Literal["test", "cross_validation"]


class ModelSettings(Section):
    architecture: Architecture = "described"
    hidden_size: PositiveInt = 100
    label_size: PositiveInt = 50
    dropout: float = Field(0.5, ge=0, lt=1)


class TrainSettings(Section):
    seeds: PositiveInt = 5
    learning_rate: PositiveFloat = 1e-4
    epochs: PositiveInt = 2
    loss: Loss = "cross_entropy"
    engine: Engine = "compiled"
    device: Literal["cpu", "cuda"] = "cpu"
    domains: Literal["pooled", "separate"] = "pooled"

    @model_validator(mode="after")
    def _cuda_needs_torch(self) -> Self:
        if self.device == "cuda" and self.engine != "torch":
            raise ValueError("device cuda needs engine: torch")
        return self


class VariantFlags(Section):
    """What a model reads."""

    family: Literal["paper", "extended"] = "paper"
    tree: bool = False
    nuclearity: bool = False
    relations: bool = False
    edus: bool = False
    parseq: bool = False
    baseline: Literal["length", "tfidf"] | None = None

    @model_validator(mode="after")
    def _flags_fit_together(self) -> Self:
        if (self.nuclearity or self.edus) and not self.tree:
            raise ValueError("nuclearity and edus need tree: true")
        if self.relations and not self.nuclearity:
            raise ValueError("relations needs nuclearity: true")
        if self.family == "paper" and (self.baseline or not (self.tree or self.parseq)):
            raise ValueError("family paper needs tree or parseq, and has no baseline")
        if self.family == "extended" and (
            self.parseq or self.edus or (self.baseline and self.tree)
        ):
            raise ValueError("family extended has no parseq or edus, and a baseline has no tree")
        return self


class VariantSettings(VariantFlags):
    """A row of `variants`: flags, and overrides of `train` (null keeps the shared value)."""

    seeds: PositiveInt | None = None
    max_seeds: PositiveInt | None = None
    learning_rate: PositiveFloat | None = None
    epochs: PositiveInt | None = None
    loss: Loss | None = None
    engine: Engine | None = None
    device: Literal["cpu", "cuda"] | None = None
    domains: Literal["pooled", "separate"] | None = None

    @model_validator(mode="after")
    def _names_its_family(self) -> Self:
        if "family" not in self.model_fields_set:  # dvc.yaml reads it, and knows no default
            raise ValueError("add family: paper, or family: extended")
        return self

    @model_validator(mode="after")
    def _overrides_apply(self) -> Self:
        if self.family == "extended" and any(
            (self.learning_rate, self.epochs, self.engine, self.device)
        ):
            raise ValueError(
                "family extended is fitted to convergence on a CPU, so it takes no learning_rate, "
                "epochs, engine or device"
            )
        return self


class Variant(VariantFlags):
    """A variant with its overrides applied: all that a learner is told."""

    model: ModelSettings = ModelSettings()
    train: TrainSettings = TrainSettings()


def resolve_variant(row: VariantSettings, model: ModelSettings, train: TrainSettings) -> Variant:
    values = train.model_dump() | row.model_dump(
        include=set(TrainSettings.model_fields), exclude_none=True
    )
    values["seeds"] = min(values["seeds"], row.max_seeds or values["seeds"])
    flags = row.model_dump(include=set(VariantFlags.model_fields))
    if row.family == "extended":  # what it ignores must not change its cache key
        model, values = ModelSettings(), {key: values[key] for key in ("seeds", "loss", "domains")}
    return Variant(**flags, model=model, train=TrainSettings(**values))
