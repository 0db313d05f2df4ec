"""A corpus in one table, through a column mapping."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from rst_coherence.corpus.entries import SPLIT_WORDS, Entry, Problems
from rst_coherence.corpus.paragraphs import is_blank
from rst_coherence.corpus.rows import MissingColumnError, Row, fold, read_rows
from rst_coherence.corpus.scale import Scale, assign_classes, bad_rating, parse_rating
from rst_coherence.corpus.separators import check_separators, read_numbers
from rst_coherence.corpus.settings import Columns, CorpusSettings, TableSettings
from rst_coherence.corpus.splits import draw_stable, draw_stratified
from rst_coherence.errors import InputError


def read_table_corpus(
    path: Path, settings: CorpusSettings, problems: Problems, extra: Sequence[str] = ()
) -> tuple[list[Entry], Scale]:
    """`extra` names columns of other systems' scores."""
    table = settings.table
    rows = _read(path, settings, extra)
    present = {role: name for role, name in table.columns if name and name in rows[0]}
    entries = read_entries(rows, present, table, problems, extra)
    if table.raters == "rows":
        entries = merge_raters(entries, "id" in present, problems)
    rated = [entry for entry in entries if entry.ratings and not is_blank(entry.text)]
    if not rated:
        return entries, Scale()
    if "split" not in present and table.draw == "stable":
        draw_stable(rated, table.test_fraction, settings.seed)
    elif "split" not in present:
        assign_classes(rated, table.score_bins)
        draw_stratified(rated, table.test_fraction, settings.seed)
    return entries, assign_classes(rated, table.score_bins)


def read_entries(
    rows: Sequence[Row],
    columns: dict[str, str],
    table: TableSettings,
    problems: Problems,
    extra: Sequence[str],
    classes_setting: str = "corpus.table.classes",
) -> list[Entry]:
    """`columns` gives the table's name for each role that it has."""
    renamed = {fold(value): name for value, name in table.domains.items()}
    spellings: dict[str, dict[str, str]] = {"domain": {}, "group": {}, "system": {}}

    def name_in(row: Row, role: str) -> str | None:
        if role not in columns:
            return None
        name = plain_name(row[columns[role]])
        if not name:
            problems.add(row.place, f"the {role} is empty; give it a name.")
        # Ids such as "aB" and "Ab" are two groups, but `News` and `news` are one domain.
        return spellings[role].setdefault(name if role == "group" else name.casefold(), name)

    for name in table.rating_columns:
        check_separators(rows, name, problems)
    others = {name: read_numbers(rows, name, problems) for name in extra}
    entries = []
    for at, row in enumerate(rows):
        split = row[columns["split"]] if "split" in columns else None
        if split is not None and fold(split) not in SPLIT_WORDS:
            problems.add(row.place, f"the split {split!r} is not train, dev or test.")
        domain = name_in(row, "domain") or "all"
        domain = renamed.get(fold(domain), domain)
        if domain.casefold() == "average":
            problems.add(row.place, "'average' is taken; give the domain another name.")
        entry = Entry(
            place=row.place,
            id=row[columns["id"]].strip() if "id" in columns else str(at + 1),
            domain=domain,
            split=SPLIT_WORDS.get(fold(split or ""), ""),
            text=row[columns["text"]] if "text" in columns else "",
            group=name_in(row, "group"),
            system=name_in(row, "system"),
            others={name: values[at] for name, values in others.items()},
        )
        cells = [row[name] for name in table.rating_columns]
        for cell in [cell for cell in cells if cell.strip()] or cells[:1]:
            if (rating := parse_rating(cell, table.classes)) is None:
                problems.add(row.place, bad_rating(cell, table.classes, classes_setting))
            else:
                entry.ratings.append(rating)
        entries.append(entry)
    return entries


def merge_raters(entries: Sequence[Entry], by_id: bool, problems: Problems) -> list[Entry]:
    """One entry for all the rows of a text. Rows that have different ids can be of one text."""
    merged: dict[object, Entry] = {}
    for entry in entries:
        text = tuple(entry.text.split())
        identity = entry.id if by_id and not text else text
        first = merged.setdefault((entry.domain, entry.group, entry.system, identity), entry)
        if first is not entry:
            first.ratings += entry.ratings
            if (first.split, first.others) != (entry.split, entry.others):
                problems.add(entry.place, f"its split or scores differ from {first.place}'s.")
    return list(merged.values())


def _read(path: Path, settings: CorpusSettings, extra: Sequence[str]) -> list[Row]:
    table, usual = settings.table, Columns()
    named = [
        name for role, name in table.columns if role != "label" and name != getattr(usual, role)
    ]
    required = dict.fromkeys([table.columns.text, *table.rating_columns, *filter(None, named)])
    try:
        return read_rows(path, settings.encoding, [*required, *extra])
    except MissingColumnError as error:
        raise InputError(f"{error} Name its columns under corpus.table.columns.") from None


def plain_name(cell: str) -> str:
    """Spreadsheets turn 8 into 8.0, and people add spaces."""
    name = " ".join(unicodedata.normalize("NFKC", cell).split())
    return name[:-2] if name[-2:] in (".0", ",0") and name[:-2].isdigit() else name
