"""`{baseline: NAME}`."""

from collections.abc import Iterator
from pathlib import Path

from rst_coherence.features.pretrained import SMOL_LM, encoder_folder
from rst_coherence.models.family import Family, Question
from rst_coherence.models.questions import ablations, with_loss
from rst_coherence.models.settings import Variant

# Each one's title and learner.
_BASELINES = {
    "length": ("Length", "counts:LengthLearner"),
    "tfidf": ("TF-IDF", "counts:TfidfLearner"),
    "entity_grid": ("Entity grid", "entities:GridLearner"),
    "entity_graph": ("Entity graph", "entities:GraphLearner"),
    "perplexity": ("Perplexity", "perplexity:PerplexityLearner"),
}
_UNTRAINED = ("entity_graph", "perplexity")


class BaselineFamily(Family):
    key = "baseline"
    train_settings = ("loss",)
    is_baseline = True

    def learner_of(self, variant: Variant) -> str:
        return f"{__package__}.{_BASELINES[variant.source or ''][1]}"

    def title(self, variant: Variant) -> str:
        title = _BASELINES[variant.source or ""][0]
        return title if variant.source in _UNTRAINED else with_loss(title, variant)

    def validate(self, variant: Variant) -> None:
        if variant.source not in _BASELINES:
            raise ValueError(f"baseline is one of {', '.join(_BASELINES)}")

    def check(self, variant: Variant, root: Path) -> None:
        if self.measure(variant):
            encoder_folder(SMOL_LM)

    def is_deterministic(self, variant: Variant) -> bool:
        return True

    def measure(self, variant: Variant) -> str | None:
        return f"{__package__}.perplexity:Surprise" if variant.source == "perplexity" else None

    def questions(self, variant: Variant, other: Variant | None) -> Iterator[Question]:
        if other:
            yield from ablations(variant, other, "extended")


FAMILY = BaselineFamily()
