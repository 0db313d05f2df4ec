"""`{family: paper}`: RST-Recursive, ParSeq and their ensembles."""

from collections.abc import Iterator

from rst_coherence.models.family import WORD_VECTORS, Family, Question
from rst_coherence.models.questions import ablations, differences, with_loss
from rst_coherence.models.settings import FLAGS, Variant


class PaperFamily(Family):
    learner = "rst_coherence.models.paper.learner:PaperLearner"
    flags = tuple(FLAGS)
    train_settings = ("learning_rate", "epochs", "loss", "engine", "device")
    reads_model_settings = True
    needs = WORD_VECTORS
    is_the_papers = True
    reads_text = False

    def learner_of(self, variant: Variant) -> str:
        is_stacked = variant.train.engine == "stacked"
        return f"{__package__}.stacked.learner:StackedLearner" if is_stacked else self.learner

    def title(self, variant: Variant) -> str:
        if not variant.parseq:
            return with_loss("RST-Rec", variant)
        return with_loss("Ensemble" if variant.tree else "ParSeq", variant)

    def validate(self, variant: Variant) -> None:
        if not (variant.tree or variant.parseq):
            raise ValueError("family paper needs tree or parseq")
        if variant.train.engine == "compiled" and variant.train.device in ("cuda", "mps"):
            raise ValueError(f"device {variant.train.device} needs engine: torch or stacked")

    def device(self, variant: Variant) -> str:
        return "cpu" if variant.train.engine == "compiled" else super().device(variant)

    def questions(self, variant: Variant, other: Variant | None) -> Iterator[Question]:
        if other is None:
            if not variant.parseq and (variant.relations or not variant.nuclearity):
                yield Question("paper", "Does RST-Recursive beat Majority?")
            return
        yield from ablations(variant, other, "paper")
        is_parseq = other.parseq and not other.tree and "loss" not in differences(variant, other)
        if is_parseq and variant.tree and variant.parseq:
            yield Question("paper", "Does the Ensemble beat ParSeq?", is_about_trees=True)
        elif is_parseq and variant.edus:
            yield Question("paper", "Does RST-Recursive beat ParSeq?")


FAMILY = PaperFamily()
