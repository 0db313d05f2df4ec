"""Which pairs of models answer a question, and the answer."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from rst_coherence.evaluation.intervals import (
    ALPHA,
    AVERAGE,
    Values,
    holm,
    p_value,
    percentile_interval,
)
from rst_coherence.models.settings import Variant

MAJORITY = "majority"
METRIC_NAMES = {
    "accuracy": "accuracy",
    "f1_weighted": "weighted F1",
    "f1_macro": "macro F1",
    "kappa": "quadratic weighted kappa",
    "neutral_recall": "neutral recall",
}
_STEPS = {"nuclearity": "nuclearity", "relations": "relations", "edus": "EDU text"}


@dataclass(frozen=True)
class Pair:
    group: str  # Holm's correction is made within a group
    question: str
    first: str
    second: str
    metric: str = "accuracy"


def choose_pairs(variants: Mapping[str, Variant]) -> Iterator[Pair]:
    """Found from flags and not names, so that a user's own variants are compared too."""
    plain = {n: v for n, v in variants.items() if v.family == "paper" and not v.parseq}
    for name, variant in plain.items():
        if variant.relations or not variant.nuclearity:
            yield Pair("paper", "Does RST-Recursive beat Majority?", name, MAJORITY)
    for (name, a), (other, b) in permutations(variants.items(), 2):
        changed = {key for key, value in _traits(a).items() if value != _traits(b)[key]}
        same_loss = "loss" not in changed
        if changed == {"loss"} and b.train.loss == "cross_entropy":
            for metric in ("neutral_recall", "f1_macro"):
                yield Pair("losses", f"What does the {a.train.loss} loss do?", name, other, metric)
        elif len(changed) == 1 and (flag := min(changed)) in _STEPS and getattr(a, flag):
            group = "paper" if a.family == "paper" else "extended"
            yield Pair(group, f"Does adding {_STEPS[flag]} help?", name, other)
        elif same_loss and a.family == "paper" and a.tree and b.parseq and not b.tree:
            if a.parseq or a.edus:
                model = "the Ensemble" if a.parseq else "RST-Recursive"
                yield Pair("paper", f"Does {model} beat ParSeq?", name, other)
        elif a.family == "extended" and a.tree:
            if b.family == "extended" and not (b.tree or b.baseline) and same_loss:
                yield Pair("extended", "Does RST still help a pretrained encoder?", name, other)
            elif _is_first_of_its_flags(name, variants) and (
                b.baseline or (b.parseq and b.relations)
            ):
                rival = "a simple baseline" if b.baseline else "the paper's best model"
                yield Pair("extended", f"Does the encoder model beat {rival}?", name, other)


def compare(
    variants: Mapping[str, Variant],
    by_seed: Mapping[str, Values],
    resampled: Mapping[str, Values],
    titles: Mapping[str, str],
) -> list[dict[str, Any]]:
    pairs, results = list(choose_pairs(variants)), []
    for group in ("paper", "extended", "losses"):
        chosen = sorted((pair for pair in pairs if pair.group == group), key=lambda p: p.question)
        differences = [
            resampled[p.first][AVERAGE][p.metric] - resampled[p.second][AVERAGE][p.metric]
            for p in chosen
        ]
        raw = [p_value(difference) for difference in differences]
        for pair, difference, p, corrected in zip(chosen, differences, raw, holm(raw), strict=True):
            first, second = (
                by_seed[n][AVERAGE][pair.metric].mean() for n in (pair.first, pair.second)
            )
            result = vars(pair) | {
                "effect": float(first - second),
                "interval": percentile_interval(difference),
                "p": p,
                "p_holm": corrected,
                "significant": corrected < ALPHA,
            }
            verdict = _verdict(result, titles) + _caveat(pair, variants)
            results.append(result | {"verdict": verdict})
    return results


def _traits(variant: Variant) -> dict[str, Any]:
    flags = variant.model_dump(exclude={"model", "train"})
    return flags | {"loss": variant.train.loss, "domains": variant.train.domains}


def _is_first_of_its_flags(name: str, variants: Mapping[str, Variant]) -> bool:
    flags = {n: v.model_dump(exclude={"model", "train"}) for n, v in variants.items()}
    return name == next(other for other in flags if flags[other] == flags[name])


def _verdict(result: Mapping[str, Any], titles: Mapping[str, str]) -> str:
    first, second, metric = (
        titles[result["first"]],
        titles[result["second"]],
        METRIC_NAMES[result["metric"]],
    )
    if result["significant"]:
        direction = "higher" if result["effect"] > 0 else "lower"
        return f"{first} has {abs(result['effect']):.1f} points {direction} {metric} than {second}."
    low, high = result["interval"]
    if low > 0 or high < 0:
        direction = "ahead of" if low > 0 else "behind"
        return f"{first} is {direction} {second} in {metric}, but not after Holm's correction."
    return f"These data do not tell {first} from {second} in {metric}."


def _caveat(pair: Pair, variants: Mapping[str, Variant]) -> str:
    """Rows that were tuned apart are still compared, but the effect may be the tuning's."""
    first, second = variants[pair.first], variants.get(pair.second)
    if second is None or first.family != second.family:
        return ""
    keys = ("learning_rate", "epochs")
    apart = [key for key in keys if getattr(first.train, key) != getattr(second.train, key)]
    return f" They also differ in {' and '.join(apart).replace('_', ' ')}." if apart else ""
