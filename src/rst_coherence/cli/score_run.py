"""Scoring texts batch by batch, and reporting each as it is done."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from rst_coherence.cli import score_lines
from rst_coherence.cli.inputs import counted
from rst_coherence.cli.named_texts import NamedText, TextSource
from rst_coherence.cli.score_table import ScoreTable
from rst_coherence.errors import InputError, StoppedError, UnavailableError, printable
from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring.cache import CachedRater
from rst_coherence.scoring.score import Score
from rst_coherence.scoring.tallies import progress_bar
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

    def run(self) -> None:
        try:
            total = self.source.survey(self.table.expect if self.table else lambda columns: None)
            results = self._results(total)
            if self.table:
                self.table.write(results)
            for _ in results:  # with no table to take them, they are only printed
                pass
        except KeyboardInterrupt:
            raise StoppedError(self._account("Stopped")) from None
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.ENOSPC, errno.EDQUOT):
                raise
            with suppress(OSError):  # or Python would try the output again as it exits
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            cause = "The output was closed" if error.errno == errno.EPIPE else "The disk is full"
            raise UnavailableError(self._account(cause)) from None
        self._summarise()

    def _results(self, total: int | None) -> Iterator[tuple[NamedText, Score | str]]:
        """Each text with its score or error, once that has been printed."""
        bar = progress_bar(is_wanted=total != 1)
        task = bar.add_task("Scoring", total=total)
        for batch in _batches(self.source):
            texts, reused = [text.text for text in batch if not text.error], self.rater.reused
            with bar:  # it is down again before any result is printed
                ratings = iter(self.rater.rate(texts, self.reading))
            bar.advance(task, len(batch))
            if self.rater.reused - reused == len(texts):  # their speed is no guide to the rest's
                bar.reset(task, completed=self.scored + self.failed + len(batch))
            for text in batch:
                result = text.error or next(ratings)
                if isinstance(result, Failure):
                    cause = " ".join([result.detail or result.reason, *text.notes])
                    result = f"{text.place}: {cause}"
                elif isinstance(result, Score):
                    result = replace(result, warnings=(*result.warnings, *text.notes))
                self._report(text, result)
                yield text, result
        if self.table and not self.scored:  # an earlier run's table is worth more
            raise InputError(f"Nothing was scored, so {self.table.path} was not written.")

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
            print(f"Warning: {text.shown_name}: {printable(warning)}", file=sys.stderr)
        if self.kept is not None:
            self.kept.append((text.name, text.text, result))

    def _summarise(self) -> None:
        def say(note: str) -> None:
            print(printable(note), file=sys.stderr)

        if blank := self.source.blank_lines:
            say(f"Note: passed over {counted(blank, 'blank line')}.")
        if renamed := self.source.renamed:
            say(f"Note: {counted(renamed, 'repeated id')} got a number, as in id#2.")
        if self.failed and self.scored:
            say(f"Scored {counted(self.scored, 'text')}, with {counted(self.failed, 'error')}.")
        if self.table:
            names = self.table.own_names.items()
            if moved := [f"{old} is {new}" for old, new in names if old not in (new, "id")]:
                say(f"Note: the input's columns keep their names, so {', '.join(moved)}.")
            say(f"Written: {self.table.path}")

    def _account(self, cause: str) -> str:
        message = f"{cause} after {counted(self.scored, 'text')}."
        if self.table:
            message += f" {self.table.path} was not written."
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
