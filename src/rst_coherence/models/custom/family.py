"""`{learner: "module:Class", options: {...}}`."""

from pathlib import Path

from rst_coherence.compute.user_code import CLASS_NAME, UserCode
from rst_coherence.models.family import Family
from rst_coherence.models.settings import Variant


class CustomFamily(Family):
    learner = "rst_coherence.models.custom.learner:CustomLearner"
    key = "learner"
    options = None

    def validate(self, variant: Variant) -> None:
        if not CLASS_NAME.fullmatch(variant.source or ""):
            raise ValueError('write learner as "module:Class", such as "my_models:Mine"')
        if "seed" in variant.options:
            raise ValueError("options cannot hold seed, since each run is given its own")

    def check(self, variant: Variant, root: Path) -> None:
        UserCode.find(variant.source or "", f"variants.{variant.name}", root).load()

    def user_class(self, variant: Variant) -> str | None:
        return variant.source


FAMILY = CustomFamily()
