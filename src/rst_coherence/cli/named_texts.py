"""The texts to score, each with its name, from plain files and from tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rst_coherence.cli.inputs import STDIN, read_input
from rst_coherence.corpus.rows import TABLE_SUFFIXES, MissingColumnError, read_rows
from rst_coherence.errors import InputError
from rst_coherence.scoring.score import Rater


def named_texts(
    paths: Sequence[Path],
    encoding: str,
    text_column: str | None,
    id_column: str | None,
    rater: Rater,
) -> Iterator[tuple[str, str]]:
    """Unless columns are named, a table's are those that the model was trained on, or the usual."""
    tables = [path for path in paths if path.suffix.lower() in (*TABLE_SUFFIXES, ".tab")]
    if text_column and not tables:  # Excel saves tab-separated tables as .txt
        if any(path is STDIN for path in paths):
            raise InputError("Standard input is read as one text; save a table to a file first.")
        tables = list(paths)
    texts = [text_column] if text_column else [rater.text_column, "text"]
    ids = [id_column] if id_column else [rater.id_column or "id", "id", "text_id"]
    for path in paths:
        if path in tables:
            yield from _table_texts(path, encoding, texts, ids, needs_id=bool(id_column))
        else:
            yield path.stem, read_input(path, encoding)


def _table_texts(
    path: Path, encoding: str, text_columns: list[str], id_columns: list[str], needs_id: bool
) -> list[tuple[str, str]]:
    for column in text_columns:
        try:
            rows = read_rows(
                path, encoding, [column, *id_columns] if needs_id else [column], "--encoding"
            )
        except MissingColumnError as error:
            fault = f"{error} Name them with --text-column and --id-column."
            continue
        name = next((name for name in id_columns if name in rows[0]), None)
        return [
            (row[name].strip() if name else str(n), row[column]) for n, row in enumerate(rows, 1)
        ]
    raise InputError(fault)
