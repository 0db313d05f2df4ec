"""Questions that several families ask of their own variants."""

from collections.abc import Iterator

from rst_coherence.models.family import Question
from rst_coherence.models.settings import Variant

_STEPS = {"nuclearity": "nuclearity", "relations": "relations", "edus": "EDU text"}


def differences(first: Variant, second: Variant) -> set[str]:
    """What tells two variants apart, their tuning aside."""

    def traits(variant: Variant) -> dict[str, object]:
        flags = variant.model_dump(exclude={"name", "model", "train"})
        return flags | {"loss": variant.train.loss, "domains": variant.train.domains}

    theirs = traits(second)
    return {name for name, value in traits(first).items() if value != theirs[name]}


def ablations(variant: Variant, other: Variant, table: str) -> Iterator[Question]:
    """For variants that differ in one flag, or in their loss."""
    changed = differences(variant, other)
    if changed == {"loss"} and other.train.loss == "cross_entropy":
        for metric in ("neutral_recall", "f1_macro"):
            yield Question("losses", f"What does the {variant.train.loss} loss do?", metric)
    elif len(changed) == 1 and (flag := min(changed)) in _STEPS and getattr(variant, flag):
        yield Question(table, f"Does adding {_STEPS[flag]} help?")


def with_loss(title: str, variant: Variant) -> str:
    loss = "" if variant.train.loss == "cross_entropy" else f"({variant.train.loss})"
    return " ".join(filter(None, (title, variant.marks, loss)))
