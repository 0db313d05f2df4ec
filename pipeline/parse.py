"""Reads data/repaired.parquet (and data/corpus.parquet for Table 5); writes data/parses.parquet."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import compress
from typing import Any

from pipeline.paths import Paths
from pipeline.work import Work
from rst_coherence.compute.devices import resolve_device
from rst_coherence.corpus.table import CORPUS
from rst_coherence.errors import InputError
from rst_coherence.parsers.interface import Opening, Request, backend_of, find_parser_code
from rst_coherence.parsers.job import RESULT_COLUMNS, ParseJob, to_entry
from rst_coherence.parsers.table import PARSES
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.cache import Cache, fingerprint
from rst_coherence.storage.code import code_fingerprint
from rst_coherence.storage.files import write_json


class ParseStage:
    """A text's result comes from the cache, from the stage's last output, or from the parser."""

    def __init__(self, settings: Settings, paths: Paths) -> None:
        self._settings, self._paths = settings.parser, paths
        self._backend = backend_of(settings.parser)
        self._rows = list(CORPUS.read_rows(paths.repaired))
        self._repaired = list(map(_request, self._rows))
        compare = settings.parser.also_unrepaired and self._backend.reads_the_text
        self._unrepaired = list(map(_request, CORPUS.read_rows(paths.corpus))) if compare else []
        self._cache, self._parsed_anew = Cache(paths.cache("parses")), len(self._rows)
        self._entry_format = code_fingerprint(ParseJob.__module__)
        self._verdicts: dict[str, bool] = {}  # of an unrepaired text, the output keeps no more
        with suppress(InputError):  # after `dvc pull` there is an output, but no cache
            for row in PARSES.read_rows(paths.parses):
                if row["key"]:
                    entry = json.dumps({name: row[name] for name in RESULT_COLUMNS})
                    self._cache.restore(row["key"], entry.encode())
                self._verdicts[row["unrepaired_key"]] = row["parsed_unrepaired"]
        self._opening = Opening(
            code=find_parser_code(settings.parser, paths.root),
            device=resolve_device(settings.device) if self._backend.uses_device else "cpu",
            attempts=1,  # the flow makes the others
        )
        self._parser = self._backend.open(settings.parser, self._opening)
        self._identity = dict(self._parser.identity)

    def documents_to_parse(self) -> Work | None:
        if not self._backend.reads_the_text:  # reading a file is as quick as reading the cache
            return None
        unjudged = [r for r in self._unrepaired if self._verdicts.keys().isdisjoint(self._keys(r))]
        distinct = {request.text: request for request in (*self._repaired, *unjudged)}
        todo, done = self._cache.missing(distinct.values(), self._key)
        self._parsed_anew = len(todo)
        return Work(
            "documents",
            ParseJob(self._settings, self._identity, self._opening),
            todo,
            self._keep,
            done,
            chunk_size=self._backend.documents_per_call,
            device=self._opening.device,
            most_workers=self._parser.most_workers,
        )

    def write_trees(self) -> dict[str, Any]:
        reasons = [self._result(request)["failure"] for request in self._repaired]
        failures, limit = Counter(filter(None, reasons)), self._settings.max_failure_rate
        if failures.total() > limit * len(reasons):
            example = next(compress(self._repaired, reasons))
            commonest = "; ".join(f"{name} ({count})" for name, count in failures.most_common(5))
            raise InputError(
                f"{failures.total()} of {len(reasons)} documents could not be parsed, which is "
                f"over parser.max_failure_rate ({limit}). Commonest reasons: {commonest}. The "
                f"first is {example.id} in {example.domain}. Mend the cause, or raise the "
                "setting; finished parses are kept."
            )
        about = {"parser": self._identity, "sentences": self._settings.sentences}
        PARSES.write_rows(self._paths.parses, self._table_rows(), about)
        metrics = {
            "parsed": len(reasons) - failures.total(),
            "failed": failures.total(),
            "failures": dict(failures.most_common()),
        }
        write_json(self._paths.stage_metrics("parse"), metrics)
        return metrics | {"parsed anew": self._parsed_anew}

    def close(self) -> None:
        self._parser.close()

    def _table_rows(self) -> Iterator[dict[str, Any]]:
        for index, row in enumerate(self._rows):
            before = self._verdict(self._unrepaired[index]) if self._unrepaired else {}
            yield row | self._result(self._repaired[index]) | before

    def _result(self, request: Request) -> dict[str, Any]:
        if not self._backend.reads_the_text:
            return dict(json.loads(to_entry(*self._parser.parse([request]))))
        key = self._key(request)
        return dict(json.loads(self._cache.require(key)), key=key)

    def _verdict(self, request: Request) -> dict[str, Any]:
        for key in self._keys(request):
            if key in self._verdicts:
                return {"parsed_unrepaired": self._verdicts[key], "unrepaired_key": key}
        result = self._result(request)
        return {"parsed_unrepaired": result["failure"] is None, "unrepaired_key": result["key"]}

    def _keys(self, request: Request) -> tuple[str, str]:
        """The second is for a failure that holds only under the present limits."""
        key = fingerprint(self._identity, self._entry_format, request.text)
        return key, fingerprint(key, self._backend.limits(self._settings))

    def _key(self, request: Request) -> str:
        lasting, limited = self._keys(request)
        return lasting if self._cache.get(lasting) else limited

    def _keep(self, request: Request, entry: bytes) -> None:
        lasting, limited = self._keys(request)
        is_limited = json.loads(entry)["failure"] in self._backend.limit_failures
        self._cache.put(limited if is_limited else lasting, entry)


def _request(row: dict[str, Any]) -> Request:
    return Request(row["text"], row["id"], row["domain"], row["split"])
