"""The study in brief: the table and the cautions printed at the end of a run."""

from collections.abc import Mapping
from typing import Any

from rst_coherence.corpus.document import LABEL_NAMES


def summary_rows(study: Mapping[str, Any]) -> list[list[str]]:
    """Accuracy by domain, then the average's accuracy and F1. The header is first."""
    rows = [["Model", *study["domains"], "Average", "F1 wtd", "F1 macro"]]
    for row in study["rows"].values():
        if cells := row["cells"]:
            average, margin = cells["average"], cells["average"]["accuracy"]["seed_margin"]
            rows.append(
                [
                    row["title"],
                    *(f"{cells[domain]['accuracy']['mean']:.1f}" for domain in study["domains"]),
                    f"{average['accuracy']['mean']:.1f}"
                    + ("" if margin is None else f" ±{margin:.1f}"),
                    *(f"{average[metric]['mean']:.1f}" for metric in ("f1_weighted", "f1_macro")),
                ]
            )
        else:
            rows.append([row["title"], *["diverged"] * (len(rows[0]) - 1)])
    return rows


def sources(study: Mapping[str, Any]) -> str:
    inputs = study["inputs"]
    return (
        f"Corpus: {inputs['corpus']['name']}. Parser: {inputs['parser']['backend']}. "
        f"Word vectors: {inputs['vectors']['name']}. Encoder: {inputs['encoder']['name']}."
    )


def cautions(study: Mapping[str, Any]) -> list[str]:
    notes = []
    if study["inputs"]["corpus"]["constructed_labels"]:
        notes.append(
            "This is a demonstration. Its labels were constructed by shuffling and replacing "
            "sentences, which is a poor proxy for rated coherence; it says nothing of the "
            "paper's results."
        )
    models = [row for row in study["rows"].values() if row["variant"]]
    for row in models:
        if count := len(row["diverged_seeds"]):
            total = count + row["seeds"]
            notes.append(f"{row['title']}: {count} of {total} runs diverged and are left out.")
    for unused in sorted({tuple(row.get("unused_classes", ())) for row in models} - {()}):
        titles = ", ".join(
            r["title"] for r in models if tuple(r.get("unused_classes", ())) == unused
        )
        classes = " or ".join(LABEL_NAMES[label - 1] for label in unused)
        notes.append(f"Collapsed, and almost never predicting {classes}: {titles}.")
    if single := [r["title"] for r in models if r["seeds"] == 1 and not r["variant"]["baseline"]]:
        who = (
            "every model"
            if len(single) > 3 and all(r["seeds"] <= 1 for r in models)
            else ", ".join(single)
        )
        notes.append(f"With one seed, no seed interval exists for {who}.")
    return notes
