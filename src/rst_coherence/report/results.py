"""The tables of results, from results/statistics.json."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from rst_coherence.corpus.document import LABEL_NAMES
from rst_coherence.report.published import is_gcdc, published_figure
from rst_coherence.report.table import Cell, Table

Study = Mapping[str, Any]
_FLAGS = {"T": "tree", "NS": "nuclearity", "R": "relations", "E": "edus"}
_GROUPS = {
    "paper": "The paper's claims",
    "extended": "Beyond the paper",
    "losses": "The losses and the neutral class",
}
_INTERVALS = (
    "± is the 95% interval over seeds; brackets hold the 95% interval over seeds and documents. "
    "Bold is significantly better than every other row by the latter. "
    "* has the text through ParSeq or the encoder."
)


def metric_table(study: Study, metric: str, name: str, title: str) -> Table:
    columns = [*study["domains"], "average"]
    caption = f"In percent. {_INTERVALS}"
    if is_gcdc(study) and metric in ("accuracy", "f1_weighted"):
        caption += " Under each is the figure of Guz et al. (2020), and this run's difference."
    if study["inputs"]["corpus"]["constructed_labels"]:
        caption += " A demonstration, with constructed labels."
    table = Table(name, title, caption, ["Model", *_FLAGS, *study["domains"], "Average"])
    for row in study["rows"].values():
        variant = row["variant"] or {}
        marks = ["✓" if variant.get(flag) else "" for flag in _FLAGS.values()]
        if marks[0] and not marks[3] and (variant["parseq"] or variant["family"] == "extended"):
            marks[3] = "*"
        label = re.sub(r" T(\+\w+)*", "", row["title"])  # the flags have columns of their own
        table.add(label, *marks, *(_cell(study, row, metric, domain) for domain in columns))
    return table


def _cell(study: Study, row: Mapping[str, Any], metric: str, domain: str) -> Cell:
    if not row["cells"]:
        return Cell("diverged")
    cell = row["cells"][domain][metric]
    notes = ["[{:.1f}, {:.1f}]".format(*cell["interval"])]
    if (published := published_figure(study, row, metric, domain)) is not None:
        notes.append(f"paper {published:.2f} ({cell['mean'] - published:+.2f})")
    margin = "" if cell["seed_margin"] is None else f"±{cell['seed_margin']:.2f}"
    return Cell(f"{cell['mean']:.2f}", margin, tuple(notes), cell["best"])


def comparison_tables(study: Study) -> Iterator[Table]:
    caption = (
        "Differences in the average over domains, in points. Intervals and two-sided p-values "
        "resample seeds and documents; Holm's correction is over this table's rows."
    )
    header = ["Question", "Effect", "95% interval", "p", "Holm p", "Verdict"]
    for group, title in _GROUPS.items():
        table = Table(f"comparisons_{group}", title, caption, header, text_columns=(0, 5))
        for result in study["comparisons"]:
            if result["group"] == group:
                table.add(
                    result["question"],
                    Cell(f"{result['effect']:+.2f}", bold=result["significant"]),
                    "[{:+.1f}, {:+.1f}]".format(*result["interval"]),
                    f"{result['p']:.3f}",
                    f"{result['p_holm']:.3f}",
                    result["verdict"],
                )
        if table.rows:
            yield table


def class_table(study: Study) -> Table:
    measures = {"precision": "P", "recall": "R", "f1": "F1"}
    header = [f"{name.title()} {short}" for name in LABEL_NAMES for short in measures.values()]
    caption = "Precision, recall and F1 in percent, over all domains together; means over seeds."
    table = Table("classes", "By class", caption, ["Model", *header])
    for row in study["rows"].values():
        if row["cells"]:
            table.add(
                row["title"], *(f"{row['classes'][m][c]:.1f}" for c in range(3) for m in measures)
            )
    return table


def model_table(study: Study) -> Table:
    header = ["Model", "Variant", "Parameters", "Runs", "Diverged", "Lowest", "Median", "Highest"]
    caption = "Trainable parameters in use, and the spread of average accuracy over seeds."
    table = Table("models", "Models", caption, header, text_columns=(0, 1))
    for name, row in study["rows"].items():
        if row["variant"]:
            spread = [f"{value:.2f}" for value in row.get("seed_quantiles", [])[::2]] or [""] * 3
            counts = row["parameters"], row["seeds"], len(row["diverged_seeds"])
            table.add(row["title"], name, *(f"{count:,}" for count in counts), *spread)
    return table


def long_table(study: Study) -> Table:
    """Every figure unrounded, one a row, for further analysis."""
    header = ["variant", "domain", "metric", "mean", "seed_margin", "joint_low", "joint_high"]
    table = Table("all_metrics", "All metrics", "In percent.", header)
    for name, row in study["rows"].items():
        for domain, cells in (row["cells"] or {}).items():
            for metric, cell in cells.items():
                values = cell["mean"], cell["seed_margin"], *cell["interval"]
                table.add(name, domain, metric, *("" if v is None else repr(v) for v in values))
    return table
