"""An entry of `variants`, checked against its family."""

from typing import Any, Self

from pydantic import PositiveFloat, PositiveInt, ValidationError, model_validator

from rst_coherence.compute.devices import Device
from rst_coherence.models.family import families
from rst_coherence.models.settings import (
    FLAGS,
    Domains,
    Engine,
    Loss,
    ModelSettings,
    TrainSettings,
    Variant,
    VariantFlags,
)

_FOR_EVERY_FAMILY = ("seeds", "domains")


class VariantEntry(VariantFlags):
    """Flags, and overrides of `train` (null keeps the shared value)."""

    seeds: PositiveInt | None = None
    max_seeds: PositiveInt | None = None
    learning_rate: PositiveFloat | None = None
    epochs: PositiveInt | None = None
    loss: Loss | None = None
    engine: Engine | None = None
    device: Device | None = None
    domains: Domains | None = None

    @model_validator(mode="before")
    @classmethod
    def _key_names_the_family(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        values = dict(values)
        for name, family in families().items():
            if family.key and (source := values.pop(family.key, None)) is not None:
                values |= {"family": name, "source": str(source)}
        return values

    @model_validator(mode="after")
    def _suits_its_family(self) -> Self:
        if "family" not in self.model_fields_set or self.family not in families():
            keys = [f"{family.key}: ..." for family in families().values() if family.key]
            names = [f"family: {name}" for name, family in families().items() if not family.key]
            raise ValueError(f"add {', '.join(names)}, or one of {', '.join(keys)}")
        family = families()[self.family]
        if family.key and not self.source:
            raise ValueError(f"family {self.family} needs {family.key}")
        taken = {*family.flags, *family.train_settings, *_FOR_EVERY_FAMILY}
        given = [name for name in (*FLAGS, *TrainSettings.model_fields) if getattr(self, name)]
        if refused := [name for name in given if name not in taken]:
            raise ValueError(f"family {self.family} takes no {', '.join(refused)}")
        return self

    def resolve(self, name: str, model: ModelSettings, train: TrainSettings) -> Variant:
        """What the family ignores is left at its default, so that it changes no cache key."""
        family = families()[self.family]
        heeded = {*family.train_settings, *_FOR_EVERY_FAMILY}
        values = train.model_dump(include=heeded) | self.model_dump(
            include=heeded, exclude_none=True
        )
        flags = self.model_dump(include=set(VariantFlags.model_fields))
        try:
            if family.options:
                flags["options"] = family.options.model_validate(self.options).model_dump()
        except ValidationError as failure:
            error = failure.errors()[0]
            raise ValueError(f"options.{error['loc'][0]}: {error['msg']}") from None
        variant = Variant(
            **flags,
            name=name,
            model=model if family.reads_model_settings else ModelSettings(),
            train=TrainSettings(**values),
        )
        family.validate(variant)
        values["seeds"] = min(values["seeds"], self.max_seeds or values["seeds"])
        if family.is_deterministic(variant):
            values["seeds"] = 1
        return variant.model_copy(update={"train": TrainSettings(**values)})
