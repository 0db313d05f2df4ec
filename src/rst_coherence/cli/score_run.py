"""Scoring texts batch by batch, and reporting each as it is done."""

import errno
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress

from rst_coherence.cli import score_lines
from rst_coherence.cli.inputs import counted
from rst_coherence.cli.named_texts import NamedText, TextSource
from rst_coherence.cli.score_table import ScoreTable
from rst_coherence.errors import InputError, StoppedError, UnavailableError, printable
from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring.cache import CachedRater
from rst_coherence.scoring.score import Score
from rst_coherence.text.reading import Reading

# A rater spreads a batch over the cores. The first is small, so that results begin soon.
_FIRST_BATCH, _BATCH, _BATCH_CHARACTERS = 8, 32, 200_000


@dataclass
class ScoreRun:
    """`kept` gathers the scored texts, if it is given as a list."""

    source: TextSource
    rater: CachedRater
    reading: Reading
    as_json: bool
    table: ScoreTable | None
    kept: list[tuple[str, str, Score]] | None
    scored: int = 0
    failed: int = 0
    _seconds: list[float] = field(default_factory=list)  # for each new text of the latest batches

    def run(self) -> None:
        try:
            total = self._survey()
            with ExitStack() as stack:
                write = stack.enter_context(self.table.writing()) if self.table else None
                for text, result in self._results(total):
                    self._report(text, result)
                    if write:
                        write(text, result)
                if self.table and not self.scored:  # an earlier run's table is worth more
                    raise InputError(f"Nothing was scored, so {self.table.path} was not written.")
        except KeyboardInterrupt:
            raise StoppedError(self._account("Stopped")) from None
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.ENOSPC, errno.EDQUOT):
                raise
            _discard_unwritten_output()
            cause = "The output was closed" if error.errno == errno.EPIPE else "The disk is full"
            raise UnavailableError(self._account(cause)) from None
        self._summarise()

    def _survey(self) -> int | None:
        """How many texts there are, unless some come from a pipe."""
        total, is_known = 0, True
        for columns in self.source.survey():
            total, is_known = total + 1, is_known and columns is not None
            if self.table:
                self.table.expect({"text": ""} if columns is None else columns)
        return total if is_known else None

    def _results(self, total: int | None) -> Iterator[tuple[NamedText, Score | str]]:
        for batch in _batches(self.source):
            texts = [text.text for text in batch if not text.error]
            started, reused = time.monotonic(), self.rater.reused
            with self._progress_bar(total):
                ratings = iter(self.rater.rate(texts, self.reading))
            new = len(texts) - (self.rater.reused - reused)
            if new and self.scored:  # the first batch also loads the model
                self._seconds = [*self._seconds[-9:], (time.monotonic() - started) / new]
            for text in batch:
                result = text.error or next(ratings)
                if isinstance(result, Failure):
                    yield text, f"{_place(text)}: {result.detail or result.reason}"
                elif isinstance(result, Score):
                    yield text, replace(result, warnings=(*result.warnings, *text.notes))
                else:
                    yield text, result

    @contextmanager
    def _progress_bar(self, total: int | None) -> Iterator[None]:
        """It is taken down before results are printed, which so reach the output untouched."""
        if not sys.stderr.isatty() or total == 1:
            yield
            return
        done, left = self.scored + self.failed, ""
        if total and self._seconds:
            seconds = (total - done) * sum(self._seconds) / len(self._seconds)
            left = f"{timedelta(seconds=round(seconds))} left"
        columns = "Scoring", BarColumn(), MofNCompleteColumn(), left
        bar = Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        )
        bar.add_task("", total=total, completed=done)
        with bar:
            yield

    def _report(self, text: NamedText, result: Score | str) -> None:
        if isinstance(result, str):
            self.failed += 1
            print(f"Error: {printable(result)}", file=sys.stderr)
            return
        lines = [(score_lines.as_json if self.as_json else score_lines.as_line)(text, result)]
        if sys.stdout.isatty() and not self.as_json:
            lines += score_lines.fault_lines(text, result)
        print(*lines, sep="\n", flush=True)
        self.scored += 1
        for warning in () if self.as_json else result.warnings:
            print(f"Warning: {score_lines.shown_name(text)}: {printable(warning)}", file=sys.stderr)
        if self.kept is not None:
            self.kept.append((text.name, text.text, result))

    def _summarise(self) -> None:
        notes = []
        if blank := self.source.blank_lines:
            notes.append(f"Note: passed over {counted(blank, 'blank line')}.")
        if renamed := self.source.renamed:
            notes.append(f"Note: {counted(renamed, 'repeated id')} got a number, as in id#2.")
        if self.failed and self.scored:
            notes.append(
                f"Scored {counted(self.scored, 'text')}, with {counted(self.failed, 'error')}."
            )
        if self.table:
            names = self.table.own_names.items()
            if moved := [f"{old} is {new}" for old, new in names if old not in (new, "id")]:
                notes.append(f"Note: the input's columns keep their names, so {', '.join(moved)}.")
            notes.append(f"Written: {printable(str(self.table.path))}")
        for note in notes:
            print(note, file=sys.stderr)

    def _account(self, cause: str) -> str:
        message = f"{cause} after {counted(self.scored, 'text')}."
        if self.table:
            message += f" {printable(str(self.table.path))} was not written."
        if self.scored and self.rater.is_keeping:
            message += " Their scores are cached, so the same command goes on from there."
        return message


def _batches(texts: Iterable[NamedText]) -> Iterator[list[NamedText]]:
    batch: list[NamedText] = []
    size = _FIRST_BATCH
    for text in texts:
        batch.append(text)
        if len(batch) == size or sum(len(one.text) for one in batch) > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], _BATCH
    if batch:
        yield batch


def _place(text: NamedText) -> str:
    if not (text.row or text.line):
        return score_lines.shown_name(text)
    return f"{text.path}, {text.row or f'line {text.line}'} (id {score_lines.shown_name(text)})"


def _discard_unwritten_output() -> None:
    """Otherwise Python tries again as it exits, and prints a second error."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
