"""The tables of results."""

import re
from collections.abc import Iterator, Mapping, Sequence

from rst_coherence.corpus.document import LABEL_NAMES
from rst_coherence.evaluation.comparisons import ALL_PAIRS, BEST, REFERENCES
from rst_coherence.evaluation.metrics import METRICS, Metric
from rst_coherence.evaluation.probes import CONTROLS, PROBES, ProbeResult
from rst_coherence.evaluation.results import Estimate, Study, VariantResult
from rst_coherence.models.family import family_of
from rst_coherence.models.settings import FLAGS
from rst_coherence.report import key
from rst_coherence.report.published import is_gcdc, published_figure
from rst_coherence.report.table import Cell, Table
from rst_coherence.report.wording import best_first, bracketed, number, p_in_words
from rst_coherence.report.yardsticks import kappa_scale, system_table

_MARKS = {mark: flag for flag, mark in FLAGS.items() if mark}
_PAPERS_TITLES = {"table1_accuracy": "Table 1. ", "table2_f1_weighted": "Table 2. "}
_GROUPS = {
    "paper": "The paper's claims",
    "extended": "Beyond the paper",
    "losses": "The losses and the neutral class",
    BEST: "The best model against each other",
    ALL_PAIRS: "Every pair",
    REFERENCES: "Against length alone and the system alone",
}
_BOLD = "Bold is ahead of every other model and reference, at p < 0.05 before Holm's correction."
_INTERVAL = f"Brackets hold the 95% interval. {_BOLD}"
_BOTH_INTERVALS = (
    f"Brackets hold the 95% interval over seeds and documents; ± is that over seeds alone. {_BOLD}"
)
_SCORE_TABLES = {
    "correlations": ("Spearman's correlation with the ratings", "spearman"),
    "kendall": ("Kendall's correlation (tau-b)", "kendall"),
    "pearson": ("Pearson's correlation", "pearson"),
}


def class_metric_tables(study: Study) -> Iterator[Table]:
    """The paper's layout: a column for each domain, and their average."""
    models = study.variants.values()
    for metric in METRICS.values():
        if not metric.table or not any(model.cell(metric.name) for model in models):
            continue
        caption = f"In percent. {_BOTH_INTERVALS} * has the text through ParSeq or an encoder."
        if any(published_figure(study, m, metric.name, d) for m in models for d in study.domains):
            caption += " Under each is the figure of Guz et al. (2020), and this run's difference."
        if study.inputs.corpus.constructed_labels:
            caption += " A demonstration, with constructed labels."
        title = _PAPERS_TITLES.get(metric.table, "") + metric.heading
        header = ["Model", *_MARKS, *study.domains, "Average"]
        table = Table(metric.table, title, caption, header, layout="average", flags=len(_MARKS))
        for model in models:
            cells = (_paper_cell(study, model, metric, d) for d in (*study.domains, "average"))
            table.add(*_named_with_marks(model), *cells)
        yield table


def _named_with_marks(model: VariantResult) -> list[Cell | str]:
    variant = model.variant
    marks = ["✓" if variant and getattr(variant, flag) else "" for flag in _MARKS.values()]
    if not variant or not variant.tree:
        return [model.title, *marks]
    narrow = model.title
    if not variant.edus and (variant.parseq or family_of(variant).reads_text):
        marks[-1], narrow = "*", f"{model.title} *"
    # The flags have columns of their own, except on a narrow page.
    return [Cell(re.sub(r" T(\+\w+)*", "", model.title), narrow=narrow), *marks]


def _paper_cell(study: Study, model: VariantResult, metric: Metric, domain: str) -> Cell:
    if not (cell := model.cell(metric.name, domain)):
        return Cell("" if model.cells else "diverged")
    joint, seeds = bracketed(cell.interval, metric), ""
    if cell.seed_margin is not None:
        seeds = f"±{cell.seed_margin:.2f}"
    if not is_gcdc(study):
        return Cell(f"{cell.mean:.2f}", "", tuple(filter(None, (joint, seeds))), cell.best)
    notes = [joint]  # beside the paper's figures, ± stands where the paper has it
    if (published := published_figure(study, model, metric.name, domain)) is not None:
        notes.append(f"paper {published:.2f} ({cell.mean - published:+.2f})")
    return Cell(f"{cell.mean:.2f}", seeds, tuple(notes), cell.best)


def _cell(cell: Estimate | None, metric: Metric) -> Cell:
    if cell is None:
        return Cell("")
    return Cell(
        number(cell.mean, metric), notes=(bracketed(cell.interval, metric),), bold=cell.best
    )


def score_tables(study: Study) -> Iterator[Table]:
    """Metrics of continuous scores: a table for each correlation, and one for the rest."""
    models = [*best_first(study).values(), *study.references.values()]
    rest = [
        m for m in METRICS.values() if not m.table and any(model.cell(m.name) for model in models)
    ]
    if not any(model.constant_groups or model.constant_systems for model in models):
        rest = [metric for metric in rest if not metric.skips_constant]
    rest.sort(key=lambda metric: metric.name != study.lead)
    caption = _INTERVAL
    for name, reference in study.references.items():
        caption += f" {reference.title} {key.REFERENCES[name]}"
    for name, (title, prefix) in {**_SCORE_TABLES, "other_metrics": ("Other metrics", "")}.items():
        metrics = [metric for metric in rest if metric.name.startswith(prefix)]
        rest = [metric for metric in rest if metric not in metrics]
        headings = [m.title[len(prefix) :].strip().capitalize() or "Pooled" for m in metrics]
        scale = kappa_scale(study) if METRICS["qwk"] in metrics else ""
        table = Table(name, title, caption + scale, ["Model", *headings])
        for model in models:
            if any(model.cell(metric.name) or model.is_constant for metric in metrics):
                table.add(model.title, *(_cell(model.cell(m.name), m) for m in metrics))
        if table.rows:
            yield table
    if study.systems:
        yield system_table(study)


def domain_table(study: Study) -> Table:
    """For ratings on a scale; the paper's tables do this for classes."""
    metric = METRICS["spearman"]
    header = ["Model", *study.domains, "All"]
    table = Table("by_domain", "Spearman by domain", _INTERVAL, header)
    for model in best_first(study, metric.name).values():
        if len(study.domains) > 1 and model.cell(metric.name):
            cells = (model.cell(metric.name, domain) for domain in (*study.domains, "average"))
            table.add(model.title, *(_cell(cell, metric) for cell in cells))
    return table


def transfer_tables(study: Study) -> Iterator[Table]:
    metric = METRICS[study.transfer_metric]
    caption = f"{metric.heading} on each domain's test split, with its 95% interval."
    for name, model in study.variants.items():
        if model.variant and any(model.transfer.values()):
            header = ["Trained on", *(f"Tested on {domain}" for domain in study.domains)]
            table = Table(f"transfer_{name}", f"Transfer of {model.title}", caption, header)
            for source, cells in model.transfer.items():
                table.add(source, *(_cell(cells.get(domain), metric) for domain in study.domains))
            yield table


def comparison_tables(study: Study) -> Iterator[Table]:
    caption = (
        "Each effect is the first model's figure less the second's. Intervals and two-sided "
        "p-values cover seeds and documents; Holm's correction is over this table's rows."
    )
    header = ["Question", "Effect", "95% interval", "p", "Holm p", "Verdict"]
    groups = dict.fromkeys([*_GROUPS, *(result.group for result in study.comparisons)])
    for group in groups:
        name = "comparisons_" + re.sub(r"\W+", "_", group)
        table = Table(
            name, _GROUPS.get(group, group), caption, header, text_columns=(0, 5), layout="cards"
        )
        for result in (*study.comparisons, *study.against_references):
            metric = METRICS[result.metric]
            if result.group == group and (
                group not in (BEST, ALL_PAIRS) or metric.name == study.lead
            ):
                table.add(
                    result.question,
                    Cell(f"{result.effect:+.{max(2, metric.digits)}f}", bold=result.significant),
                    bracketed(result.interval, metric, signed=True) if result.interval else "",
                    *("" if p is None else p_in_words(p) for p in (result.p, result.p_holm)),
                    result.verdict,
                )
        if table.rows:
            yield table


def class_table(study: Study) -> Table:
    measures = {"precision": "P", "recall": "R", "f1": "F1"}
    header = [f"{name.title()} {short}" for name in LABEL_NAMES for short in measures.values()]
    caption = "Precision, recall and F1 in percent, over all domains together; means over seeds."
    table = Table("classes", "By class", caption, ["Model", *header])
    for model in study.variants.values():
        if model.classes:
            scores = dict(model.classes)
            table.add(
                model.title, *(f"{scores[m][label]:.1f}" for label in range(3) for m in measures)
            )
    return table


def model_table(study: Study) -> Table:
    metric = METRICS[study.lead]
    header = ["Model", "Variant", "Parameters", "Runs", "Diverged", "Lowest", "Median", "Highest"]
    caption = f"Trainable parameters in use, and the spread of {metric.title} over seeds."
    table = Table("models", "Models", caption, header, text_columns=(0, 1))
    for name, model in study.variants.items():
        if model.variant:
            spread = [f"{value:.{max(2, metric.digits)}f}" for value in model.seed_quantiles[::2]]
            counts = model.parameters, model.seeds, len(model.diverged_seeds)
            shown = ("" if count is None else f"{count:,}" for count in counts)
            table.add(model.title, name, *shown, *spread or [""] * 3)
    return table


def probe_table(results: Mapping[str, Mapping[str, ProbeResult]]) -> Table:
    """`results` is by model, and then by probe."""
    caption = (
        "For damage: how often the original scores higher, in percent, where chance is 50. For "
        "controls: the mean size of the change, in standard deviations of the scores; 0 is best."
    )
    table = Table("probes", "Probes", caption, ["Probe", "Pairs", *results])
    for probe, title in (PROBES | CONTROLS).items():
        found = [of_model.get(probe) for of_model in results.values()]
        if any(found):
            pairs = max(result.pairs for result in found if result)
            label = title if probe in PROBES else f"Control: {title.lower()}"
            table.add(label, str(pairs), *(_probe_cell(probe, result) for result in found))
    return table


def _probe_cell(probe: str, result: ProbeResult | None) -> Cell:
    if result and probe in PROBES:
        interval = "[{:.0f}, {:.0f}]".format(*(100 * end for end in result.interval))
        return Cell(f"{100 * result.preferred:.1f}", notes=(interval,))
    return Cell("" if not result or result.change is None else f"{result.change:.2f}")


def all_metrics(study: Study) -> Iterator[Sequence[object]]:
    """A header, and then every figure unrounded, for further analysis."""
    yield "variant", "domain", "metric", "mean", "seed_margin", "joint_low", "joint_high"
    for name, model in study.variants.items():
        for domain, cells in (model.cells or {}).items():
            for metric, cell in cells.items():
                yield name, domain, metric, cell.mean, cell.seed_margin, *cell.interval


def all_comparisons(study: Study) -> Iterator[Sequence[object]]:
    yield "table", "first", "second", "metric", "effect", "low", "high", "p", "p_holm"
    for r in study.comparisons:
        low, high = r.interval or (None, None)
        yield r.group, r.first, r.second, r.metric, r.effect, low, high, r.p, r.p_holm
