"""`{family: tuned}`."""

from collections.abc import Iterator
from pathlib import Path

from rst_coherence.features.encodings.settings import EncoderSettings
from rst_coherence.features.pretrained import ROBERTA, local_files
from rst_coherence.models.family import Family, Question
from rst_coherence.models.questions import differences
from rst_coherence.models.settings import Variant
from rst_coherence.models.tuned.settings import GENERAL, TunedOptions


class TunedFamily(Family):
    learner = "rst_coherence.models.tuned.learner:TunedLearner"
    flags = ("tree", "nuclearity", "relations")
    train_settings = ("device",)
    options = TunedOptions

    def title(self, variant: Variant) -> str:
        options = TunedOptions.model_validate(variant.options)
        start = "General" if options.start == GENERAL else Path(options.start).name
        parts = [start, "tuned" if options.adapt else "frozen"]
        if variant.tree:
            parts.append("right-branching" if options.right_branching else variant.marks)
        return " ".join(parts)

    def validate(self, variant: Variant) -> None:
        if variant.options["right_branching"] and (variant.nuclearity or not variant.tree):
            raise ValueError("right_branching needs tree: true, and has no nuclearity")

    def check(self, variant: Variant, root: Path) -> None:
        from rst_coherence.features.encodings.encoder import check_encoder

        super().check(variant, root)
        start = str(variant.options["start"])
        check_encoder(EncoderSettings(name=ROBERTA if start == GENERAL else start))

    def outside_files(self, variant: Variant) -> list[Path]:
        start = str(variant.options["start"])
        return [] if start == GENERAL else local_files(start, Path())

    def questions(self, variant: Variant, other: Variant | None) -> Iterator[Question]:
        if not other or not variant.tree or variant.options["right_branching"]:
            return
        is_chain = bool(other.options.get("right_branching"))
        plain = other.model_copy(update={"options": other.options | {"right_branching": False}})
        if differences(variant, plain) <= set(self.flags) and (is_chain or not other.tree):
            rival = "a right-branching tree" if is_chain else "pooling without a tree"
            yield Question(
                "extended", f"Does a Tree-LSTM over RST beat {rival}?", is_about_trees=True
            )


FAMILY = TunedFamily()
