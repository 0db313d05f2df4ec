"""A table for `evaluate`: rated texts, pairs of a better and a worse text, or texts alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Literal

from rst_coherence.corpus.entries import Entry, Problems
from rst_coherence.corpus.raters import agreement
from rst_coherence.corpus.rows import MissingColumnError, Row
from rst_coherence.corpus.scale import assign_classes
from rst_coherence.corpus.separators import read_numbers
from rst_coherence.corpus.settings import TableSettings
from rst_coherence.corpus.table import CorpusAbout
from rst_coherence.corpus.table_corpus import merge_raters, read_entries
from rst_coherence.errors import InputError
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.source import Source, find_columns
from rst_coherence.storage.files import file_sha256

_RATING_NAMES = ("score", "rating", "label", "coherence")
_SIDES = {"better": 3, "worse": 1}  # and their ratings


@dataclass(frozen=True)
class RatedTable:
    kind: Literal["ratings", "pairs", "unrated"]
    entries: list[Entry]
    about: CorpusAbout

    @property
    def warnings(self) -> list[str]:
        keys = [(e.group, e.system, e.text) for e in self.entries if e.text and e.ratings]
        if len(set(keys)) > 0.75 * len(keys) or not keys:
            return []
        return ["Many rows share their text. If each is one rater's, pass --rows-are-raters."]

    @property
    def ratings(self) -> Ratings:
        names = ("id", "label", "score", "group", "system", "text")
        columns = {name: [getattr(entry, name) for entry in self.entries] for name in names}
        return Ratings.of(columns).on_scale_of(self.about)


def read_rated(
    source: Source,
    named: dict[str, str],
    ratings: Sequence[str] = (),
    predictions: Sequence[str] = (),
    classes: Sequence[str] = (),
    rows_are_raters: bool = False,
) -> RatedTable:
    """`named` maps id, text, group and system to the columns that the user gave."""
    rows, problems = _rows(source, [*named.values(), *ratings], predictions), Problems()
    columns = find_columns(rows[0], named)
    candidates = [name for name in _RATING_NAMES if name in rows[0] and name not in predictions]
    kind: Literal["ratings", "pairs", "unrated"]
    if not ratings and all(side in rows[0] for side in _SIDES):
        kind, names, entries = "pairs", list(_SIDES), _pairs(rows, predictions, problems)
    elif names := list(ratings) or candidates:
        if len(names) > 1 and not ratings:
            raise InputError(
                f"{source.name} has {' and '.join(names)}; choose with --rating-column."
            )
        if not all(name in rows[0] for name in predictions):
            source.rows(predictions)  # its error lists the columns
        table = TableSettings(raters=names, classes=list(classes) or None)
        kind = "ratings"
        entries = read_entries(rows, columns, table, problems, predictions, "--class")
        if rows_are_raters:
            if not {"id", "text"} & set(columns):
                raise InputError("--rows-are-raters needs a column of texts or of ids.")
            entries = merge_raters(entries, "id" in columns, problems)
    else:
        kind, text = "unrated", columns.get("text", "text")
        entries = [Entry(row.place, row[text]) for row in rows]
    problems.raise_any()
    path = source.content if isinstance(source.content, Path) else None
    about = CorpusAbout(
        kind="table",
        name=path.name if path else source.name,  # no folders, since a report is passed around
        label_column=", ".join(names),
        files={path.name: file_sha256(path)} if path else {},
        agreement=agreement([entry.ratings for entry in entries]),
    )
    if kind == "ratings":
        about = about.model_copy(update={"scale": assign_classes(entries, None)})
    return RatedTable(kind, entries, about)


def _rows(source: Source, named: list[str], predictions: Sequence[str]) -> list[Row]:
    guesses = [[]] if named else [[name] for name in (*predictions[:1], "text", "better")]
    faults = []
    for guess in guesses:
        try:
            return source.rows(named + guess)
        except MissingColumnError as error:
            faults.append(error)
    raise faults[0]


def _pairs(rows: Sequence[Row], predictions: Sequence[str], problems: Problems) -> list[Entry]:
    """Each pair is a group of two texts."""
    scores = {}
    for name, side in product(predictions, _SIDES):
        if f"{name}_{side}" not in rows[0]:
            raise InputError(f"For pairs, {name} needs the columns {name}_better and {name}_worse.")
        scores[name, side] = read_numbers(rows, f"{name}_{side}", problems)
    entries = []
    for (at, row), (side, label) in product(enumerate(rows), _SIDES.items()):
        others = {name: scores[name, side][at] for name in predictions}
        entries.append(Entry(row.place, row[side], label=label, group=str(at), others=others))
    return entries
