"""The two networks' pass over texts of any length, on all cores."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from rst_coherence.compute.limits import usable_cores
from rst_coherence.compute.threads import limit_threads
from rst_coherence.features.windows import Window, even_parts, overlapping
from rst_coherence.scorers.faults import KINDS
from rst_coherence.scorers.general_2.layout import Pieces, lay_out
from rst_coherence.scorers.general_2.network import Judge, Judgement
from rst_coherence.scorers.general_2.pieces import WINDOW_PIECES, Cutter
from rst_coherence.scorers.repeats import copied_sentences, repetition
from rst_coherence.scorers.surprise import Surprise, mean_surprise

_PART_PIECES = 120  # a longer sentence is read as several
_CONTEXT_PIECES = 150  # at least this much is read before a later window's own sentences
_GPU_BATCH_PIECES = 8192
_MAX_THREADS = 8  # each needs memory, and more only wait for Python
_COPY_LOGIT = 5  # the network learned single repeats, and grows used to a loop


@dataclass(frozen=True)
class TextReading:
    """The first four have an entry for each sentence; see `Judgement`."""

    kinds: NDArray[np.float64]
    values: NDArray[np.float64]
    related: list[int | None]
    oddness: NDArray[np.float64]  # of the wording; see `_oddness`
    surprise: float
    repetition: float


@dataclass(frozen=True)
class _Part:
    sentence: int
    pieces: Pieces


@dataclass(frozen=True)
class _Job:
    """One window of one text."""

    text: int
    window: Window
    parts: Sequence[_Part]

    @property
    def size(self) -> int:
        return sum(len(part.pieces) for part in self.parts)


@dataclass(frozen=True)
class _Verdict:
    sentence: int
    kinds: list[float]
    value: float
    related: int | None


class Reader:
    def __init__(self, judge: Judge, cutter: Cutter, surprise: Surprise) -> None:
        self._judge, self._cutter, self._surprise = judge, cutter, limit_threads()(surprise)

    def __call__(self, texts: Sequence[Sequence[str]]) -> list[TextReading]:
        """Each text is its sentences."""
        spelled = [self._cutter.spell(text) for text in texts]
        jobs = [job for number, text in enumerate(spelled) for job in self._jobs(number, text)]
        jobs.sort(key=lambda job: -job.size)  # so that the threads finish together
        if self._judge.encoder.device == "cpu":
            # One window fills a core, and alone it gets the same bits in any company.
            batches, threads = [[job] for job in jobs], min(usable_cores(), _MAX_THREADS)
        else:
            batches, threads = list(_batches(jobs, _GPU_BATCH_PIECES)), 1
        verdicts: list[list[_Verdict]] = [[] for _ in texts]
        pool = ThreadPoolExecutor(threads)
        try:
            with limit_threads():
                surprises = pool.map(self._surprise, spelled)
                for batch, judged in zip(batches, pool.map(self._judged, batches), strict=True):
                    for job, judgement in zip(batch, judged, strict=True):
                        verdicts[job.text] += _verdicts(job, judgement)
                return list(map(_reading, verdicts, surprises, spelled))
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for them all

    def _jobs(self, text: int, sentences: Sequence[str]) -> Iterator[_Job]:
        parts = [
            _Part(number, part)
            for number, sentence in enumerate(sentences)
            for part in even_parts(self._cutter.pieces(sentence), _PART_PIECES)
        ]
        lengths = [len(part.pieces) + 1 for part in parts]  # with the closing marker
        for window in overlapping(lengths, WINDOW_PIECES - 1, before=_CONTEXT_PIECES):
            yield _Job(text, window, parts[window.start : window.end])

    def _judged(self, batch: Sequence[_Job]) -> list[Judgement]:
        markers = self._cutter.markers
        layouts = [lay_out([part.pieces for part in job.parts], markers) for job in batch]
        with limit_threads(), torch.inference_mode():
            return list(self._judge(layouts))


def _batches(jobs: Sequence[_Job], limit: int) -> Iterator[list[_Job]]:
    batch: list[_Job] = []
    for job in jobs:
        if batch and sum(other.size for other in batch) + job.size > limit:
            yield batch
            batch = []
        batch.append(job)
    if batch:
        yield batch


def _verdicts(job: _Job, judgement: Judgement) -> Iterator[_Verdict]:
    kinds, values = judgement.kinds.tolist(), judgement.values.tolist()
    pointers, owners = judgement.pointers.tolist(), [part.sentence for part in job.parts]
    for at in range(len(owners))[job.window.own]:
        earlier = range(owners.index(owners[at]))
        related = owners[max(earlier, key=pointers[at].__getitem__)] if earlier else None
        yield _Verdict(owners[at], kinds[at], values[at], related)


def _reading(
    verdicts: Sequence[_Verdict], surprises: list[NDArray[np.float64]], sentences: list[str]
) -> TextReading:
    """A sentence of several parts is as good as its worst."""
    worst: dict[int, _Verdict] = {}
    for verdict in sorted(verdicts, key=lambda verdict: (verdict.sentence, verdict.value)):
        worst.setdefault(verdict.sentence, verdict)
    kinds = np.array([verdict.kinds for verdict in worst.values()])
    related = [verdict.related for verdict in worst.values()]
    for at, first in copied_sentences(sentences).items():
        kinds[at, 1 + KINDS.index("repetition")] += _COPY_LOGIT
        related[at] = first
    return TextReading(
        kinds=kinds,
        values=np.array([verdict.value for verdict in worst.values()]),
        related=related,
        oddness=np.array([_oddness(pieces) for pieces in surprises]),
        surprise=mean_surprise(surprises),
        repetition=repetition(" ".join(sentences)),
    )


def _oddness(surprises: NDArray[np.float64]) -> float:
    """How far a sentence's pieces pass a surprise of one nat. A long one is more evidence."""
    return float(np.nansum(surprises - 1) / np.sqrt(max(len(surprises), 1)))
