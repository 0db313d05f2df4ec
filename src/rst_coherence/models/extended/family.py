"""`{family: extended}`."""

from collections.abc import Iterator

from rst_coherence.models.family import ENCODINGS, Family, Question, family_of
from rst_coherence.models.questions import ablations, differences, with_loss
from rst_coherence.models.settings import Variant


class ExtendedFamily(Family):
    learner = "rst_coherence.models.extended.encoder_model:EncoderLearner"
    flags = ("tree", "nuclearity", "relations")
    train_settings = ("loss",)
    needs = ENCODINGS

    def title(self, variant: Variant) -> str:
        return with_loss("Encoder", variant)

    def questions(self, variant: Variant, other: Variant | None) -> Iterator[Question]:
        if other is None:
            return
        yield from ablations(variant, other, "extended")
        if not variant.tree:
            return
        if not other.tree and differences(variant, other) <= set(self.flags):
            question = "Does RST still help a pretrained encoder?"
            yield Question("extended", question, is_about_trees=True)
        elif family_of(other).is_baseline:
            yield Question("extended", "Does the encoder model beat a simple baseline?")
        elif other.parseq and other.relations:
            yield Question("extended", "Does the encoder model beat the paper's best model?")


FAMILY = ExtendedFamily()
