"""Reads data/repaired.parquet (and data/corpus.parquet for Table 5); writes data/parses.parquet."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from pipeline.fan_out import FanOut, Work
from pipeline.paths import Paths
from rst_coherence.compute.workers import default_workers
from rst_coherence.corpus.table import CORPUS
from rst_coherence.errors import InputError, UnavailableError
from rst_coherence.parsers.interface import LIMIT_FAILURES, Parser, Request, open_parser
from rst_coherence.parsers.job import ParseJob, parse_to_entries
from rst_coherence.parsers.table import PARSES
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.cache import Cache, fingerprint
from rst_coherence.storage.files import write_json

_DOCUMENTS_PER_CALL = 8


def parse(settings: Settings, paths: Paths, fan_out: FanOut) -> dict[str, Any]:
    rows = list(CORPUS.read_rows(paths.repaired))
    repaired = list(map(_request, rows))
    # Supplied trees were made from one text, so there is nothing to compare them with.
    compare = settings.parser.also_unrepaired and settings.parser.backend != "files"
    unrepaired = list(map(_request, CORPUS.read_rows(paths.corpus))) if compare else []
    workers = settings.compute.workers or default_workers()
    with closing(open_parser(settings.parser, workers)) as parser:
        identity = dict(parser.identity)
        result_of = _parse_all(parser, repaired + unrepaired, settings, paths, fan_out)

    failures = Counter(filter(None, (result_of(request)["failure"] for request in repaired)))
    if failures.total() > settings.parser.max_failure_rate * len(rows):
        example = next(request for request in repaired if result_of(request)["failure"])
        reasons = "; ".join(f"{reason} ({count})" for reason, count in failures.most_common(5))
        raise InputError(
            f"{failures.total()} of {len(rows)} documents could not be parsed, which is over "
            f"parser.max_failure_rate ({settings.parser.max_failure_rate}). Commonest reasons: "
            f"{reasons}. The first is {example.id} in {example.domain}. Mend the cause, or raise "
            "the setting; finished parses are kept."
        )

    def table_rows() -> Iterator[dict[str, Any]]:
        for index, row in enumerate(rows):
            before = result_of(unrepaired[index])["failure"] is None if compare else None
            yield row | result_of(repaired[index]) | {"parsed_unrepaired": before}

    PARSES.write_rows(paths.parses, table_rows(), {"parser": identity})
    metrics = {
        "parsed": len(rows) - failures.total(),
        "failed": failures.total(),
        "failures": dict(failures.most_common()),
    }
    write_json(paths.stage_metrics("parse"), metrics)
    return metrics


def _request(row: dict[str, Any]) -> Request:
    return Request(row["text"], row["id"], row["domain"], row["split"])


def _parse_all(
    parser: Parser, requests: Sequence[Request], settings: Settings, paths: Paths, fan_out: FanOut
) -> Callable[[Request], dict[str, Any]]:
    """Parse what is not cached, and return a lookup of any request's result."""
    here = partial(parse_to_entries, parser)
    if settings.parser.backend == "files":  # reading a file is as quick as reading the cache
        found: dict[Request, bytes] = {}
        fan_out(Work("documents", here, requests, found.__setitem__, chunk_size=256, threads=1))
        return lambda request: json.loads(found[request])

    cache, identity = Cache(paths.cache("parses")), dict(parser.identity)

    def keys(request: Request) -> tuple[str, str]:
        """The second is for a failure that holds only under the present limits."""
        key = fingerprint(identity, request.text)
        return key, fingerprint(key, settings.parser.codra.model_dump())

    def keep(request: Request, entry: bytes) -> None:
        cache.put(keys(request)[json.loads(entry)["failure"] in LIMIT_FAILURES], entry)

    def cached(request: Request) -> bytes | None:
        return next(filter(None, map(cache.get, keys(request))), None)

    def result_of(request: Request) -> dict[str, Any]:
        if (entry := cached(request)) is None:
            raise UnavailableError("The parse cache was emptied during the stage; run it again.")
        return dict(json.loads(entry))

    distinct = {request.text: request for request in requests}
    todo = [request for request in distinct.values() if cached(request) is None]
    done = len(distinct) - len(todo)
    in_containers = settings.parser.backend == "codra"
    if in_containers and not settings.compute.scheduler:
        fan_out(
            Work(
                "documents",
                here,
                todo,
                keep,
                done,
                threads=parser.concurrency,
                interrupt=parser.close,
            )
        )
    else:
        job, size = ParseJob(settings.parser, identity), 1 if in_containers else _DOCUMENTS_PER_CALL
        fan_out(Work("documents", job, todo, keep, done, size))
    return result_of
