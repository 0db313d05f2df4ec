"""The figures of Guz, Bateni, Muglich and Carenini (2020), and how a run differs from theirs.

"Neural RST-based Evaluation of Discourse Coherence", AACL-IJCNLP 2020, Tables 1, 2 and 5.
"""

from rst_coherence.evaluation.results import Study, VariantResult
from rst_coherence.models.family import family_of

COLUMNS = ("Clinton", "Enron", "Yahoo", "Yelp", "average")
_FLAGS = ("parseq", "tree", "nuclearity", "relations", "edus")
# By the flags that are on: accuracy, then Table 2's F1 (weighted, though its caption says macro).
_RESULTS = {
    "": ((55.33, 44.39, 38.02, 54.82, 48.14), (39.42, 27.29, 20.95, 38.82, 31.62)),
    "tree": ((55.33, 44.39, 38.02, 54.82, 48.14), (39.42, 27.29, 20.95, 38.82, 31.62)),
    "tree nuclearity": ((53.74, 44.67, 44.61, 53.76, 49.20), (39.20, 30.81, 35.67, 39.93, 36.40)),
    "tree nuclearity relations": (
        (54.07, 43.99, 49.39, 54.39, 50.46),
        (41.08, 31.21, 41.97, 42.27, 39.13),
    ),
    "tree nuclearity relations edus": (
        (55.70, 53.86, 50.92, 51.70, 53.04),
        (45.90, 44.33, 43.85, 43.13, 44.30),
    ),
    "parseq": ((61.05, 54.23, 53.29, 51.76, 55.09), (52.12, 44.90, 46.22, 43.36, 46.65)),
    "parseq tree": ((61.12, 54.20, 52.87, 51.52, 54.93), (52.35, 44.92, 45.48, 43.70, 46.61)),
    "parseq tree nuclearity": (
        (60.82, 54.01, 52.92, 51.63, 54.85),
        (51.90, 44.76, 45.48, 43.83, 46.49),
    ),
    "parseq tree nuclearity relations": (
        (61.17, 53.99, 53.99, 52.40, 55.39),
        (52.42, 44.69, 46.88, 43.94, 46.98),
    ),
}
# Table 5, by split and then by domain.
PARSE_COUNTS = {
    "Examples": {"train": (1000, 1000, 1000, 1000), "test": (200, 200, 200, 200)},
    "Trees before repair": {"train": (667, 710, 940, 950), "test": (136, 142, 188, 190)},
    "Trees after repair": {"train": (985, 976, 986, 999), "test": (199, 195, 192, 197)},
    "of which coherent": {"train": (503, 499, 368, 511), "test": (109, 87, 73, 109)},
    "of which neutral": {"train": (204, 192, 170, 218), "test": (38, 50, 41, 42)},
    "of which incoherent": {"train": (277, 289, 442, 270), "test": (50, 59, 78, 47)},
}


def is_gcdc(study: Study) -> bool:
    return study.inputs.corpus.kind == "gcdc" and set(study.domains) <= set(COLUMNS)


def published_figure(study: Study, model: VariantResult, metric: str, domain: str) -> float | None:
    variant = model.variant
    if not is_gcdc(study) or metric not in ("accuracy", "f1_weighted"):
        return None
    if variant and not (family_of(variant).is_the_papers and variant.train.loss == "cross_entropy"):
        return None
    if domain == "average" and len(study.domains) != len(COLUMNS) - 1:
        return None
    figures = _RESULTS.get(" ".join(flag for flag in _FLAGS if variant and getattr(variant, flag)))
    return figures[metric == "f1_weighted"][COLUMNS.index(domain)] if figures else None


def differences(study: Study, examples: int) -> list[tuple[str, str, str]]:
    """(aspect, the paper's, this run's). They are equal where the run follows the paper."""
    inputs = study.inputs
    variants = (model.variant for model in study.variants.values())
    papers = [variant for variant in variants if variant and family_of(variant).is_the_papers]

    def shared(section: str, key: str) -> str:
        values = {str(getattr(getattr(variant, section), key)) for variant in papers}
        return ", ".join(sorted(values)) or "none"

    identity = inputs.parser or {}
    parser = identity.get("base_image", identity["backend"])
    vectors = (inputs.vectors or {}).get("name", "none").removesuffix(".txt").removesuffix(".zip")
    corpus = f"{examples:,} texts, {inputs.corpus.label_column}"
    return [
        ("Corpus", "4,800 texts, labelA", corpus),
        ("Parser", "CODRA", "CODRA" if parser.startswith("nlpbox/codra") else parser),
        ("Vectors", "glove.42B.300d", vectors),
        ("Architecture", "released", shared("model", "architecture")),
        ("Seeds", "1000", shared("train", "seeds")),
        ("Evaluation", "test", study.evaluation),
        ("Domains", "pooled", shared("train", "domains")),
        ("Learning rate", "0.0001", shared("train", "learning_rate")),
        ("Epochs", "2", shared("train", "epochs")),
        ("Hidden size", "100", shared("model", "hidden_size")),
    ]
