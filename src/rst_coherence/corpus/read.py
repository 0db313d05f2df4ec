"""Reading whichever corpus `corpus.path` names, and checking it as a whole."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rst_coherence.corpus import gcdc
from rst_coherence.corpus.entries import Entry, Problems
from rst_coherence.corpus.general import read_general
from rst_coherence.corpus.paragraphs import normalise
from rst_coherence.corpus.settings import DEMO_PATH, MAX_TEXT_CHARACTERS, CorpusSettings
from rst_coherence.corpus.table import CORPUS
from rst_coherence.errors import InputError
from rst_coherence.storage.files import file_sha256
from rst_coherence.storage.section import NO_PATH


@dataclass(frozen=True)
class Corpus:
    """`rows` and `about` are as stored in data/corpus.parquet."""

    rows: list[dict[str, Any]]
    about: dict[str, Any]
    warnings: list[str]


def read_corpus(settings: CorpusSettings) -> Corpus:
    path = Path(settings.path)
    problems, warnings = Problems(), Problems()
    files: list[Path] = []
    if settings.path == DEMO_PATH:
        from rst_coherence.corpus.demo import make_demo

        kind, name, label_column = "demo", "State of the Union demonstration", "constructed"
        entries = make_demo(settings.demo.passages, settings.seed)
    elif path.is_dir():
        kind, name, label_column = "gcdc", "GCDC", str(settings.gcdc.label)
        parts = gcdc.find_files(path)
        entries, files = gcdc.read_gcdc(parts, settings, problems), list(parts.values())
        for domain in gcdc.DOMAINS:
            if (domain, "train") not in parts:
                warnings.add(settings.path, f"no {domain} files; the study runs without them.")
    elif path.exists() and settings.path != NO_PATH:
        kind, name, label_column = "table", path.name, settings.table.columns.label
        entries, files = read_general(path, settings, problems), [path]
    else:
        raise InputError(
            f"There is no corpus at {path}. Set corpus.path to a GCDC folder or to one table. "
            f"{gcdc.HOW_TO_GET} ELLIPSE is open: https://github.com/scrosseye/ELLIPSE-Corpus."
        )
    entries = _checked_rows(entries, settings, problems, warnings)
    problems.raise_any()
    about = {
        "kind": kind,
        "name": name,
        "label_column": label_column,
        "constructed_labels": kind == "demo",
        "paragraphs": settings.paragraphs,
        "files": {file.name: file_sha256(file) for file in files},
    }
    rows = [{field: getattr(entry, field) for field in CORPUS.schema.names} for entry in entries]
    return Corpus(rows, about, warnings.summary() + _absent_classes(entries))


def require_both_splits(corpus: Corpus, settings: CorpusSettings) -> None:
    for split in {"train", "test"} - {row["split"] for row in corpus.rows}:
        raise InputError(
            f"{settings.path} has no {split} rows. Add some, or set corpus.table.columns.split "
            "to null to have a split drawn."
        )


def _checked_rows(
    entries: list[Entry], settings: CorpusSettings, problems: Problems, warnings: Problems
) -> list[Entry]:
    by_id: dict[tuple[str, str], Entry] = {}
    by_text: dict[str, Entry] = {}
    kept = []
    for entry in entries:
        entry.text = normalise(entry.text, settings.paragraphs)
        if not entry.id:
            problems.add(entry.place, "the id is empty; give it one.")
        elif (first := by_id.setdefault((entry.domain, entry.id), entry)) is not entry:
            problems.add(entry.place, f"the id {entry.id!r} is also in {first.place}; change one.")
        if len(entry.text) > MAX_TEXT_CHARACTERS:
            problems.add(entry.place, f"over {MAX_TEXT_CHARACTERS:,} characters; split the text.")
        elif entry.text:
            kept.append(entry)
            twin = by_text.setdefault(" ".join(entry.text.split()), entry)
            if twin.split != entry.split:
                warnings.add(entry.place, f"the same text is in the other split ({twin.place}).")
        elif settings.skip_empty_texts:
            warnings.add(entry.place, "the text is empty, so the row is left out.")
        else:
            problems.add(entry.place, "the text is empty; fill it, or set corpus.skip_empty_texts.")
    return kept


def _absent_classes(entries: list[Entry]) -> list[str]:
    counts = Counter((entry.domain, entry.split, entry.label) for entry in entries)
    absent = Problems()
    for domain in dict.fromkeys(entry.domain for entry in entries):
        for split in ("train", "test"):
            if labels := [str(label) for label in (1, 2, 3) if not counts[domain, split, label]]:
                absent.add(f"{domain}, {split} split", f"no text of class {' or '.join(labels)}.")
    return absent.summary()
