"""Figures as the report and the terminal print them."""

from rst_coherence.evaluation.intervals import ALPHA
from rst_coherence.evaluation.metrics import METRICS, Metric
from rst_coherence.evaluation.results import Comparison, Study, VariantResult

PROTOCOLS = {
    "test": "test documents",
    "dev": "dev documents",
    "cross_validation": "training documents, by 5-fold cross-validation",
    "leave_one_domain_out": "test documents, each by a model that never saw its domain",
    "transfer": "test documents, each by a model of its own domain",
    "table": "texts",
}


def number(value: float, metric: Metric, signed: bool = False) -> str:
    sign, notation = "+" if signed else "", "f" if abs(value) < 1e6 else "e"
    return f"{round(value, metric.digits) + 0.0:{sign}.{metric.digits}{notation}}"


def on_its_scale(value: float) -> str:
    """A score of any size, to three decimals where those suit it."""
    return f"{value:.3f}" if value == 0 or 0.01 <= abs(value) < 1e6 else f"{value:.2g}"


def p_in_words(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "<0.001"


def bracketed(interval: tuple[float, float], metric: Metric, signed: bool = False) -> str:
    return f"[{number(interval[0], metric, signed)}, {number(interval[1], metric, signed)}]"


def best_first(study: Study, metric: str | None = None) -> dict[str, VariantResult]:
    """By the leading metric, unless another is named. Models that lack it come last."""
    chosen = METRICS[metric or study.lead]

    def rank(name: str) -> float:
        cell = study.variants[name].cell(chosen.name)
        return -float(chosen.lead(cell.mean)) if cell else float("inf")

    return {name: study.variants[name] for name in sorted(study.variants, key=rank)}


def outcome(test: Comparison) -> str:
    if test.p is None:
        return "untested"
    if test.significant:
        return "significant"
    return "uncorrected" if test.p < ALPHA else "level"


def listed(names: list[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, (", ".join(names[:-1]), names[-1])))
