"""The study in brief: the table and the cautions printed at the end of a run."""

from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table

from rst_coherence.corpus.document import LABEL_NAMES
from rst_coherence.evaluation.metrics import METRICS, Metric
from rst_coherence.evaluation.results import Study, VariantResult
from rst_coherence.report.wording import best_first, bracketed, listed, number
from rst_coherence.report.yardsticks import about_the_scores

_FEW_GROUPS = 20


def summary_rows(study: Study) -> list[list[str]]:
    """The header, and then the rows, best first. Brackets hold the joint interval."""
    lead = METRICS[study.lead]
    if lead.of_classes:
        columns = [(lead, domain, domain) for domain in study.domains]
        columns += [(lead, "average", "Average [95%]")]
        others = [METRICS["f1_weighted"], METRICS["f1_macro"]]
    else:
        columns = [(lead, "average", f"{lead.heading} [95%]")]
        others = [m for m in METRICS.values() if m.for_dvc and not m.of_classes and m is not lead]
        others += [METRICS["kendall"]]
    columns += [(metric, "average", metric.heading) for metric in others]
    models = [*best_first(study).values(), *([] if lead.of_classes else study.references.values())]
    columns = [c for c in columns if any(model.cell(c[0].name, c[1]) for model in models)]

    def figure(model: VariantResult, metric: Metric, domain: str) -> str:
        if not (cell := model.cell(metric.name, domain)):
            return "" if model.cells else "diverged"
        text, is_main = number(cell.mean, metric), metric is lead and domain == "average"
        return f"{text} {bracketed(cell.interval, metric)}" if is_main else text

    lines = [["Model", *(heading for _, _, heading in columns)]]
    for model in models:
        cells = [figure(model, metric, domain) for metric, domain, _ in columns]
        if any(cells) or model.variant:
            lines.append([model.title, *cells])
    return lines


def print_rows(title: str, lines: list[list[str]]) -> None:
    header, *rows = [["".join(filter(str.isprintable, cell)) for cell in line] for line in lines]
    table = Table(title=title, box=box.SIMPLE_HEAD)
    for index, name in enumerate(header):
        table.add_column(name, justify="right" if index else "left", no_wrap=True)
    for row in rows:
        table.add_row(*row)
    width = sum(max(map(len, column)) + 3 for column in zip(header, *rows, strict=True)) + 2
    Console(markup=False, highlight=False, emoji=False, width=max(width, 80)).print(table)


def sources(study: Study) -> dict[str, str]:
    inputs, parser = study.inputs, study.inputs.parser or {}
    encoder = parser.get("encoder", "").partition("@")[0]
    found = {
        "Corpus": inputs.corpus.name,
        "Parser": f"{parser['backend']}, over {encoder}" if encoder else parser.get("backend"),
        "Word vectors": (inputs.vectors or {}).get("name"),
        "Encoder": (inputs.encoder or {}).get("name"),
        "Trained on": listed(sorted({m.device for m in study.variants.values()})) if parser else "",
        "Parsed on": parser.get("device"),
    }
    return {name: value for name, value in found.items() if value}


def cautions(study: Study) -> list[str]:
    return [
        *_about_the_data(study),
        *about_the_scores(study),
        *_about_the_runs([r for r in study.variants.values() if r.variant]),
    ]


def _about_the_data(study: Study) -> Iterator[str]:
    corpus = study.inputs.corpus
    if corpus.constructed_labels:
        yield (
            "This is a demonstration. Its labels were constructed by damaging passages, which is a "
            "poor proxy for rated coherence; it says nothing of the paper's results."
        )
    if corpus.scale.kind == "terciles" and corpus.scale.cuts and study.evaluation != "table":
        yield (
            "Where three classes are needed, they are the training split's terciles: ratings up to "
            "{:.3g}, up to {:.3g}, and above.".format(*corpus.scale.cuts)
        )
    if study.groups and study.groups < _FEW_GROUPS:
        yield f"The evaluated texts come from only {study.groups} groups, so intervals are rough."
    if study.evaluation == "cross_validation":
        yield (
            "The folds share training documents, which the intervals ignore. For a weak model on "
            "a small corpus they can be too narrow, so confirm a close result on the test split."
        )


def _about_the_runs(models: list[VariantResult]) -> Iterator[str]:
    for model in models:
        if count := len(model.diverged_seeds):
            yield f"{model.title}: {count} of {count + model.seeds} runs diverged and are left out."
    for unused in sorted({tuple(model.unused_classes) for model in models} - {()}):
        titles = ", ".join(model.title for model in models if tuple(model.unused_classes) == unused)
        classes = " or ".join(LABEL_NAMES[label - 1] for label in unused)
        yield f"Collapsed, and almost never predicting {classes}: {titles}."
    partly = [model for model in models if model.one_class_seeds and len(model.unused_classes) < 2]
    if partly:
        titles = ", ".join(
            f"{model.title} ({model.one_class_seeds} of {model.seeds})" for model in partly
        )
        yield f"Collapsed to one class in some seeds: {titles}."
    if single := [model.title for model in models if model.seeds == 1 and not model.is_settled]:
        yield f"With one seed, there is no seed interval and no verdict for {listed(single)}."
