"""The built-in parser in bulk, on two workers."""

from itertools import cycle, islice
from typing import Any

from rst_coherence.bench.measure import time_workers
from rst_coherence.corpus.demo import make_demo
from rst_coherence.features.windows import even_parts
from rst_coherence.parsers.builtin.backend import SIZES, BuiltinParser
from rst_coherence.parsers.interface import Request
from rst_coherence.parsers.job import ParseJob
from rst_coherence.parsers.settings import ParserSettings, Size

_WORKERS, _CHUNK, _GCDC_DOCUMENTS = 2, 8, 4800
_WORDS = range(170, 231)  # GCDC's texts have about 200


def gcdc_sized_texts() -> list[str]:
    texts = (entry.text for entry in make_demo(1500, 0, "order"))
    return [text for text in texts if len(text.split()) in _WORDS]


def bench_parsing(documents: int, size: Size = "fast") -> dict[str, Any]:
    requests = [Request(text) for text in islice(cycle(gcdc_sized_texts()), documents)]
    chunks = even_parts(requests, _CHUNK)
    job = ParseJob(ParserSettings(size=size), BuiltinParser(SIZES[size]).identity)
    rounds = [(_WORKERS, [chunks[0][:1]] * _WORKERS), (_WORKERS, chunks)]
    (start_up, seconds), memory = time_workers(job, rounds)
    return {
        "documents": documents,
        "words_a_document": sum(len(request.text.split()) for request in requests) / documents,
        "documents_a_second": documents / seconds,
        "minutes_for_4800": (start_up + seconds * _GCDC_DOCUMENTS / documents) / 60,
        "both_workers_peak_mb": _WORKERS * memory,
    }
