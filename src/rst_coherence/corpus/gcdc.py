"""The Grammarly Corpus of Discourse Coherence (Lai and Tetreault 2018)."""

import json
from pathlib import Path
from statistics import fmean

from rst_coherence.corpus.entries import Entry, Problems, parse_label, parse_number
from rst_coherence.corpus.paragraphs import is_blank
from rst_coherence.corpus.rows import TABLE_SUFFIXES, MissingColumnError, Row, fold, read_rows
from rst_coherence.corpus.settings import CorpusSettings
from rst_coherence.errors import InputError
from rst_coherence.storage.section import NO_PATH

DOMAINS = ("Clinton", "Enron", "Yahoo", "Yelp")
HOW_TO_GET = "GCDC is given out on request: see https://github.com/aylai/GCDC-corpus."
_SPLITS = ("train", "test")


def find_files(folder: Path) -> dict[tuple[str, str], Path]:
    """The table of each (domain, split), flat or in one folder per domain."""
    wanted = {fold(domain + split): (domain, split) for domain in DOMAINS for split in _SPLITS}
    found: dict[tuple[str, str], Path] = {}
    for pattern in ("*", "*/*", "*/*/*"):
        for path in sorted(folder.glob(pattern)):
            key = wanted.get(fold(path.stem))
            is_table = key and path.suffix.lower() in TABLE_SUFFIXES
            if key and is_table and found.setdefault(key, path) != path:
                raise InputError(f"{found[key]} and {path} are the same part of GCDC; keep one.")
    if not found:
        raise InputError(
            f"{folder} holds no GCDC file such as Clinton_train.csv. {HOW_TO_GET} "
            "For a corpus of your own, set corpus.path to the table itself."
        )
    for (domain, _), path in found.items():
        for split in _SPLITS:
            if (domain, split) not in found:
                raise InputError(f"{domain}_{split}.csv is missing; it belongs beside {path}.")
    return {key: found[key] for key in wanted.values() if key in found}


def read_gcdc(
    files: dict[tuple[str, str], Path], settings: CorpusSettings, problems: Problems
) -> list[Entry]:
    column = settings.gcdc.label
    entries = []
    for (domain, split), path in files.items():
        required = ["text_id", column] + ([] if domain == "Yelp" else ["text"])
        try:
            rows = read_rows(path, settings.encoding, required)
        except MissingColumnError as error:
            raise InputError(f"{error} GCDC's files need text_id, text and {column}.") from None
        for row in rows:
            label = parse_label(row[column])
            if label is None:
                cell = row[column].strip()[:30]
                problems.add(row.place, f"the label {cell!r} is not 1, 2, 3, low, medium or high.")
            entry = Entry(row.place, row["text"], row["text_id"].strip(), domain, split)
            entry.label, entry.ratings = label or 0, _ratings(row, column[-1])
            entry.score = fmean(entry.ratings) if entry.ratings else None
            entries.append(entry)
    _fill_yelp_texts([entry for entry in entries if entry.domain == "Yelp"], settings)
    return entries


def _ratings(row: Row, raters: str) -> list[float]:
    cells = (parse_number(row[f"rating{raters}{number}"]) for number in range(1, 6))
    return [rating for rating in cells if rating is not None]


def _fill_yelp_texts(yelp: list[Entry], settings: CorpusSettings) -> None:
    empty = [entry for entry in yelp if is_blank(entry.text)]
    if not empty:
        return
    if settings.gcdc.yelp_reviews != NO_PATH:
        texts = _review_texts(Path(settings.gcdc.yelp_reviews), {entry.id for entry in empty})
        for entry in empty:
            entry.text = texts.get(entry.id, "")
    elif len(empty) > len(yelp) / 2:
        raise InputError(
            f"{empty[0].place}: this copy of GCDC comes without Yelp's texts. Download the Yelp "
            "Open Dataset and set corpus.gcdc.yelp_reviews to its review file (JSON Lines)."
        )


def _review_texts(path: Path, ids: set[str]) -> dict[str, str]:
    """Streamed, because the review file is several gigabytes."""
    if not path.is_file():
        raise InputError(f"corpus.gcdc.yelp_reviews: there is no file {path}.")
    texts = {}
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip() and (review := json.loads(line))["review_id"] in ids:
                    texts[review["review_id"]] = str(review["text"])
            except (ValueError, KeyError, TypeError):
                raise InputError(
                    f"{path}, line {number}: expected a JSON object with review_id and text."
                ) from None
    return texts
