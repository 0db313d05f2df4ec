"""A corpus in one table, through a column mapping."""

import bisect
import unicodedata
from collections import defaultdict
from pathlib import Path

from rst_coherence.corpus.entries import (
    Entry,
    Problems,
    parse_label,
    parse_number,
    parse_split,
    unknown_label,
)
from rst_coherence.corpus.paragraphs import is_blank
from rst_coherence.corpus.rows import MissingColumnError, Row, fold, read_rows
from rst_coherence.corpus.settings import Columns, CorpusSettings
from rst_coherence.errors import InputError
from rst_coherence.storage.cache import fingerprint


def read_general(path: Path, settings: CorpusSettings, problems: Problems) -> list[Entry]:
    table = settings.table
    rows = _read(path, settings)
    id_column, domain_column, split_column = (
        name if name and name in rows[0] else None
        for name in (table.columns.id, table.columns.domain, table.columns.split)
    )
    groups = {fold(value): name for value, name in table.domains.items()}
    spellings: dict[str, str] = {}
    entries = []
    for number, row in enumerate(rows, 1):
        cell = row[table.columns.label]
        score = parse_number(cell) if table.score_bins else None
        if table.score_bins:
            label = None if score is None else 1 + bisect.bisect_left(table.score_bins, score)
            fault = f"the score {cell.strip()[:30]!r} is not a number."
        else:
            label = parse_label(cell)
            fault = unknown_label(cell) + " For another scale, set corpus.table.score_bins."
        if label is None:
            problems.add(row.place, fault)
        split = parse_split(row[split_column]) if split_column else ""
        if split is None:
            problems.add(row.place, f"the split {row[split_column or '']!r} is not train or test.")
        domain = _domain(row[domain_column], groups, spellings) if domain_column else "all"
        if domain.casefold() in ("", "average"):
            problems.add(row.place, "the domain is empty or 'average'; give it a name of its own.")
        name = row[id_column].strip() if id_column else str(number)
        text = row[table.columns.text]
        entries.append(Entry(row.place, name, domain, split or "", label or 0, score, text))
    if not split_column:
        with_text = [entry for entry in entries if not is_blank(entry.text)]
        _assign_splits(with_text, table.test_fraction, settings.seed)
    return entries


def _read(path: Path, settings: CorpusSettings) -> list[Row]:
    optional = (None, Columns().id, Columns().domain, Columns().split)
    required = [name for _, name in settings.table.columns if name not in optional]
    try:
        return read_rows(path, settings.encoding, required)
    except MissingColumnError as error:
        raise InputError(f"{error} Name its columns under corpus.table.columns.") from None


def _domain(cell: str, groups: dict[str, str], spellings: dict[str, str]) -> str:
    """The domain's group if it has one; `News`, `news ` and 8, 8.0 are each one domain."""
    name = " ".join(unicodedata.normalize("NFKC", cell).split())
    if name[-2:] in (".0", ",0") and name[:-2].isdigit():
        name = name[:-2]
    return groups.get(fold(name)) or spellings.setdefault(name.casefold(), name)


def _assign_splits(entries: list[Entry], test_fraction: float, seed: int) -> None:
    """Stratified by domain and label, whatever the row order. Copies of a text stay together."""
    copies = defaultdict(list)
    for entry in entries:
        copies[fingerprint(seed, entry.text.split())].append(entry)
    strata = {key: min((e.domain, e.label) for e in group) for key, group in copies.items()}
    seen = tested = 0
    for key in sorted(copies, key=lambda key: (strata[key], key)):
        seen += len(copies[key])
        is_test = tested < round(seen * test_fraction)
        tested += is_test * len(copies[key])
        for entry in copies[key]:
            entry.split = "test" if is_test else "train"
