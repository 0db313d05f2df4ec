"""The `model`, `train` and `variants` settings."""

from typing import Any, Literal, Self

from pydantic import Field, JsonValue, PositiveFloat, PositiveInt, model_validator

from rst_coherence.compute.devices import Device
from rst_coherence.storage.section import Section

Loss = Literal["cross_entropy", "weighted", "ordinal", "mse"]
Engine = Literal["compiled", "torch", "stacked"]
Architecture = Literal["described", "released"]
Domains = Literal["pooled", "separate"]
FLAGS = {"tree": "T", "nuclearity": "NS", "relations": "R", "edus": "E", "parseq": ""}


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
    device: Device = "cpu"
    domains: Domains = "pooled"


class VariantFlags(Section):
    """What a model is. `source` holds the value of its family's key, such as `learner`."""

    family: str = "paper"
    source: str | None = None
    options: dict[str, JsonValue] = {}
    tree: bool = False
    nuclearity: bool = False
    relations: bool = False
    edus: bool = False
    parseq: bool = False

    @model_validator(mode="after")
    def _flags_fit_together(self) -> Self:
        if (self.nuclearity or self.edus) and not self.tree:
            raise ValueError("nuclearity and edus need tree: true")
        if self.relations and not self.nuclearity:
            raise ValueError("relations needs nuclearity: true")
        return self

    @property
    def marks(self) -> str:
        """As in the paper's tables: "T+NS+R"."""
        return "+".join(mark for flag, mark in FLAGS.items() if mark and getattr(self, flag))


class Variant(VariantFlags):
    """An entry with the shared settings applied: all that a learner is told."""

    name: str = ""
    model: ModelSettings = ModelSettings()
    train: TrainSettings = TrainSettings()

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, values: Any) -> Any:
        if isinstance(values, dict) and "baseline" in values:
            values = dict(values)
            if baseline := values.pop("baseline"):
                values |= {"family": "baselines", "source": baseline}
        return values
