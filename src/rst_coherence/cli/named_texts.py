"""The texts to score, one at a time, from whole files, their lines, and tables' rows."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rst_coherence.cli.inputs import STDIN, counted, expand, note_passed_over, read_input
from rst_coherence.compute.exits import explain
from rst_coherence.corpus.file_lines import FileLines, Line
from rst_coherence.corpus.rows import (
    MAX_TABLE_BYTES,
    TABLE_SUFFIXES,
    MissingColumnError,
    Row,
    stream_rows,
)
from rst_coherence.errors import InputError
from rst_coherence.scoring.score import Rater
from rst_coherence.storage.files import require_file
from rst_coherence.text.formats.choose import TEXT_SUFFIXES, is_document, require_text
from rst_coherence.text.layout import has_stops

_TABLES = (*TABLE_SUFFIXES, ".tab")
_SAMPLES = (
    "The cell is a list of passages, which are read as one text. If they are separate samples, "
    "name one, as in --text-column {}.0."
)
_TEXT_PER_LINE = (
    "Each line holds several sentences, and all are read as one text. If each line is a text of "
    "its own, pass --lines."
)


@dataclass(frozen=True)
class NamedText:
    """`error` says why there is no text. `notes` are doubts about the file, not the text."""

    path: Path
    name: str
    text: str = ""
    error: str = ""
    line: int | None = None  # where each line is a text
    row: str = ""  # as in "row 5"
    columns: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def shown_name(self) -> str:
        return self.name if self.name.isprintable() else repr(self.name)

    @property
    def place(self) -> str:
        if not (self.row or self.line):
            return self.shown_name
        return f"{self.path}, {self.row or f'line {self.line}'} (id {self.shown_name})"


@dataclass(frozen=True)
class Choices:
    """Unless columns are named, a table's are those that the model was trained on, or the usual."""

    encoding: str
    by_line: bool
    text_column: str | None
    id_column: str | None


def find_files(paths: Sequence[Path] | None, outputs: Sequence[Path], encoding: str) -> list[Path]:
    """In a folder, what an earlier run of the command wrote is no input."""

    def is_output(path: Path) -> bool:
        if path.resolve() not in [output.resolve() for output in outputs]:
            return path.name == "explanation.html"
        return path.suffix.lower() not in _TABLES or _has_column(path, encoding, "signature")

    return expand(paths, (*TEXT_SUFFIXES, *_TABLES), is_output)


class TextSource:
    """No two of its texts have the same name."""

    def __init__(
        self, files: list[Path], named: Sequence[Path], choices: Choices, rater: Rater
    ) -> None:
        self._choices = choices
        text_column, id_column = choices.text_column, choices.id_column
        usual = dict.fromkeys([rater.text_column, "text"])
        self._text_columns = [text_column] if text_column else list(usual)
        self._id_columns = [id_column] if id_column else [rater.id_column or "id", "id", "text_id"]
        self._tables = {path for path in files if path.suffix.lower() in _TABLES}
        if choices.by_line and (text_column or self._tables & set(named)):
            raise InputError("--lines is for plain text. A table's rows are texts without it.")
        if text_column and not self._tables:  # Excel saves tab-separated tables as .txt
            if any(path is STDIN for path in files):
                raise InputError(
                    "Standard input is read as one text; save a table to a file first."
                )
            self._tables = set(files)
        self._files = self._without_other_tables(files, named)
        self._stems = Counter(path.stem for path in self._files if path not in self._tables)
        self._has_one_list = sum(map(self._is_list, self._files)) == 1
        self.blank_lines = self.renamed = 0

    def __iter__(self) -> Iterator[NamedText]:
        uses: Counter[str] = Counter()
        self.blank_lines = self.renamed = 0
        for path in self._files:
            for text in self._texts(path):
                name = text.name
                while uses[name] and not text.error:
                    uses[text.name] += 1
                    name = f"{text.name}#{uses[text.name]}"
                uses[name] += 1
                self.renamed += name != text.name
                yield replace(text, name=name)

    def survey(self, expect: Callable[[dict[str, Any]], None]) -> int | None:
        """Shows `expect` each text's columns, and counts the texts, unless a pipe holds some."""
        total, is_known = 0, True
        for path in self._files:
            if not self._is_list(path):
                total += 1
            elif path is STDIN or path.is_fifo() or path.is_char_device():  # it is read only once
                expect({"text": ""})
                is_known = False
            else:
                for text in self._texts(path):
                    expect(text.columns)
                    total += 1
        return total if is_known else None

    def _is_list(self, path: Path) -> bool:
        return self._choices.by_line or path in self._tables

    def _without_other_tables(self, files: list[Path], named: Sequence[Path]) -> list[Path]:
        """A folder of texts often holds a table of something else."""
        others = [
            path
            for path in files
            if path in self._tables
            and path not in named
            and not any(_has_column(path, self._choices.encoding, c) for c in self._text_columns)
        ]
        if len(others) in (0, len(files)):
            return files
        lacking = f"{counted(len(others), 'table')} with no column {self._text_columns[0]!r}"
        note_passed_over(lacking, list(map(str, others)))
        return [path for path in files if path not in others]

    def _texts(self, path: Path) -> Iterator[NamedText]:
        name = path.stem if self._stems[path.stem] == 1 else str(path)
        try:
            if path in self._tables:
                yield from self._rows(path)
            elif self._choices.by_line:
                yield from self._lines(path)
            else:
                notes: list[str] = []
                text = read_input(path, self._choices.encoding, notes.append)
                if _has_text_per_line(path, text):
                    notes.append(_TEXT_PER_LINE)
                yield NamedText(path, name, text, notes=tuple(notes))
        except InputError as error:
            yield NamedText(path, str(path) if self._is_list(path) else name, error=str(error))
        except OSError as error:
            yield NamedText(path, name, error=explain(error))

    def _name(self, path: Path, own: object) -> str:
        return str(own) if self._has_one_list else f"{path}:{own}"

    def _lines(self, path: Path) -> Iterator[NamedText]:
        is_empty = True
        notes: list[str] = []  # about the whole file, so only its first text gets them
        for line in _read_lines(path, self._choices.encoding, notes.append):
            name, text = self._name(path, line.number), line.text.rstrip("\n")
            if line.fault:
                yield NamedText(path, name, error=str(line.fault), line=line.number)
            elif text.strip():
                found = NamedText(path, name, text, line=line.number, columns={"text": text})
                yield replace(found, notes=tuple(notes))
                notes.clear()
            else:
                self.blank_lines += 1
                continue
            is_empty = False
        if is_empty:
            raise InputError(f"{path}: empty text")

    def _rows(self, path: Path) -> Iterator[NamedText]:
        named_id = [self._choices.id_column] if self._choices.id_column else []
        faults = []
        for column in self._text_columns:
            rows = stream_rows(path, self._choices.encoding, [column, *named_id], "--encoding")
            try:
                for number, row in enumerate(rows, 1):
                    yield self._row_text(path, number, row, column)
                return
            except MissingColumnError as error:
                faults.append(error)
        raise InputError(f"{faults[-1]} Name them with --text-column and --id-column.")

    def _row_text(self, path: Path, number: int, row: Row | InputError, column: str) -> NamedText:
        found = NamedText(path, self._name(path, number))
        if isinstance(row, InputError):
            return replace(found, name="", error=str(row))
        found = replace(found, row=row.place.removeprefix(f"{path}, "), columns=row.typed)
        try:
            own = next((row[name].strip() for name in self._id_columns if name in row), "")
            found = replace(found, name=self._name(path, own or number))
            text = row[column]
        except InputError as error:
            return replace(found, error=str(error))
        items = (row[f"{column}.{n}"] for n in (0, 1))
        notes = (_SAMPLES.format(column),) if all(map(_has_several_sentences, items)) else ()
        return replace(found, text=text, notes=notes)


def _read_lines(path: Path, encoding: str, warn: Callable[[str], None]) -> Iterator[Line]:
    lines = FileLines(path, encoding, "--encoding")
    if is_document(path):
        paragraphs = read_input(path, encoding, warn).split("\n\n")
        yield from (Line(number, text, None) for number, text in enumerate(paragraphs, 1))
    elif path is STDIN:
        yield from lines.read(sys.stdin.buffer)
    else:
        require_file(path, MAX_TABLE_BYTES)
        with path.open("rb") as stream:
            require_text(path, stream.peek(8))
            yield from lines.read(stream)


def _has_column(path: Path, encoding: str, column: str) -> bool:
    try:
        next(stream_rows(path, encoding, [column], "--encoding"))
    except MissingColumnError:
        return False
    except (InputError, OSError):  # reported when its turn comes
        return column != "signature"
    return True


def _has_several_sentences(text: str) -> bool:
    return has_stops(text.rstrip()[:-6]) and len(text.split()) > 25


def _has_text_per_line(path: Path, text: str) -> bool:
    lines = text.strip().split("\n")
    is_long = all(len(line) > 200 and _has_several_sentences(line) for line in lines)
    return len(lines) > 1 and is_long and not is_document(path)
