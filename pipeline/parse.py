"""Reads data/repaired.parquet (and data/corpus.parquet for Table 5); writes data/parses.parquet."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any

from pipeline.fan_out import FanOut, Work
from pipeline.paths import Paths
from rst_coherence.compute.devices import resolve_device
from rst_coherence.compute.workers import default_workers
from rst_coherence.corpus.table import CORPUS
from rst_coherence.errors import InputError
from rst_coherence.parsers.interface import Opening, Parser, Request, backend_of, find_parser_code
from rst_coherence.parsers.job import RESULT_COLUMNS, ParseJob, parse_to_entries
from rst_coherence.parsers.table import PARSES
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.cache import Cache, fingerprint
from rst_coherence.storage.code import code_fingerprint
from rst_coherence.storage.files import write_json
from rst_coherence.workspace.inputs import keep_inputs_out_of_git


def parse(settings: Settings, paths: Paths, fan_out: FanOut) -> dict[str, Any]:
    keep_inputs_out_of_git(settings, paths.root)  # the stage may be run without preflight
    rows, backend = list(CORPUS.read_rows(paths.repaired)), backend_of(settings.parser)
    repaired = list(map(_request, rows))
    compare = settings.parser.also_unrepaired and backend.reads_the_text
    unrepaired = list(map(_request, CORPUS.read_rows(paths.corpus))) if compare else []
    workers = settings.compute.workers or default_workers()
    code = find_parser_code(settings.parser, paths.root)
    opening = Opening(workers, code=code, device=resolve_device(settings.device))
    with closing(backend.open(settings.parser, opening)) as parser:
        results = _Results(parser, opening, settings, paths)
        parsed_now = results.complete(repaired, unrepaired, fan_out)

    failures = Counter(filter(None, (results.of(request)["failure"] for request in repaired)))
    if failures.total() > settings.parser.max_failure_rate * len(rows):
        example = next(request for request in repaired if results.of(request)["failure"])
        reasons = "; ".join(f"{reason} ({count})" for reason, count in failures.most_common(5))
        raise InputError(
            f"{failures.total()} of {len(rows)} documents could not be parsed, which is over "
            f"parser.max_failure_rate ({settings.parser.max_failure_rate}). Commonest reasons: "
            f"{reasons}. The first is {example.id} in {example.domain}. Mend the cause, or raise "
            "the setting; finished parses are kept."
        )

    def table_rows() -> Iterator[dict[str, Any]]:
        for index, row in enumerate(rows):
            before = results.verdict(unrepaired[index]) if compare else {}
            yield row | results.of(repaired[index]) | before

    about = {"parser": results.identity, "sentences": settings.parser.sentences}
    PARSES.write_rows(paths.parses, table_rows(), about)
    metrics = {
        "parsed": len(rows) - failures.total(),
        "failed": failures.total(),
        "failures": dict(failures.most_common()),
    }
    write_json(paths.stage_metrics("parse"), metrics)
    return metrics | {"parsed anew": parsed_now}


def _request(row: dict[str, Any]) -> Request:
    return Request(row["text"], row["id"], row["domain"], row["split"])


class _Results:
    """Each request's result: from the cache, from the stage's last output, or from the parser."""

    def __init__(self, parser: Parser, opening: Opening, settings: Settings, paths: Paths) -> None:
        self._parser, self._opening, self._settings = parser, opening, settings
        self._backend, self.identity = backend_of(settings.parser), dict(parser.identity)
        self._cache, self._entry_format = (
            Cache(paths.cache("parses")),
            code_fingerprint(ParseJob.__module__),
        )
        self._looked_up: dict[Request, bytes] = {}
        self._verdicts: dict[str, bool] = {}  # of an unrepaired text, the output keeps no more
        with suppress(InputError):  # after `dvc pull` there is an output, but no cache
            for row in PARSES.read_rows(paths.parses):
                if row["key"] and self._cache.get(row["key"]) is None:
                    entry = json.dumps({name: row[name] for name in RESULT_COLUMNS})
                    self._cache.put(row["key"], entry.encode())
                self._verdicts[row["unrepaired_key"]] = row["parsed_unrepaired"]

    def complete(
        self, repaired: Sequence[Request], unrepaired: Sequence[Request], fan_out: FanOut
    ) -> int:
        """Parses what is not known yet, and returns how many texts that was."""
        parser, backend = self._parser, self._backend
        here = partial(parse_to_entries, parser)
        if not backend.reads_the_text:  # reading a file is as quick as reading the cache
            fan_out(
                Work("documents", here, repaired, self._looked_up.__setitem__, 0, 256, threads=1)
            )
            return len(repaired)
        unjudged = [
            r for r in unrepaired if not any(key in self._verdicts for key in self._keys(r))
        ]
        distinct = {request.text: request for request in (*repaired, *unjudged)}
        todo = [request for request in distinct.values() if self._cached(request) is None]
        done, size = len(distinct) - len(todo), backend.documents_per_call
        # One process keeps a GPU busy, and several would each try to fill it.
        is_on_gpu = "device" in self.identity
        if is_on_gpu or (backend.runs_in_threads and not self._settings.compute.scheduler):
            threads = parser.concurrency
            fan_out(Work("documents", here, todo, self._keep, done, size, threads, parser.close))
        else:
            job = ParseJob(self._settings.parser, self.identity, self._opening.code)
            fan_out(Work("documents", job, todo, self._keep, done, size))
        return len(todo)

    def of(self, request: Request) -> dict[str, Any]:
        if request in self._looked_up:
            return dict(json.loads(self._looked_up[request]))
        key = self._cached(request) or self._keys(request)[0]
        return dict(json.loads(self._cache.require(key)), key=key)

    def verdict(self, request: Request) -> dict[str, Any]:
        for key in self._keys(request):
            if key in self._verdicts:
                return {"parsed_unrepaired": self._verdicts[key], "unrepaired_key": key}
        result = self.of(request)
        return {"parsed_unrepaired": result["failure"] is None, "unrepaired_key": result["key"]}

    def _keys(self, request: Request) -> tuple[str, str]:
        """The second is for a failure that holds only under the present limits."""
        key = fingerprint(self.identity, self._entry_format, request.text)
        return key, fingerprint(key, self._backend.limits(self._settings.parser))

    def _cached(self, request: Request) -> str | None:
        return next((key for key in self._keys(request) if self._cache.get(key)), None)

    def _keep(self, request: Request, entry: bytes) -> None:
        lasting, limited = self._keys(request)
        is_limited = json.loads(entry)["failure"] in self._backend.limit_failures
        self._cache.put(limited if is_limited else lasting, entry)
