"""What several systems wrote, for `compare`: from one table, or from one for each system."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rst_coherence.corpus.entries import Problems
from rst_coherence.corpus.rows import Row
from rst_coherence.corpus.separators import read_numbers
from rst_coherence.corpus.table_corpus import plain_name
from rst_coherence.errors import InputError
from rst_coherence.evaluation.source import Source, find_columns
from rst_coherence.storage.files import read_text

MAX_SYSTEMS = 100
_LARGEST_SCORE = 1e100
_PROMPT_COLUMNS = ("prompt_id", "prompt", "id")  # tried in turn, if there is no `group`


@dataclass(frozen=True)
class Output:
    """`score` is from a column of the table, if one was named."""

    place: str
    system: str
    prompt: str | int  # a number of its own, if it shares no prompt
    text: str
    score: float = math.nan


def sources_by_system(tables: object, encoding: str) -> dict[str, Source]:
    """Files are named by their stems, or by as much of their paths as tells them apart."""
    if isinstance(tables, Mapping | list | tuple) and not tables:
        raise InputError("There are no tables to compare.")
    if isinstance(tables, Mapping):
        return {str(k): Source.of(v, encoding, f"the data frame {k}") for k, v in tables.items()}
    if isinstance(tables, list | tuple):
        sources = [Source.of(t, encoding, f"data frame {n}") for n, t in enumerate(tables, 1)]
    else:
        sources = [Source.of(tables, encoding)]
    paths = [Path(source.name).absolute() for source in sources]
    if repeated := [path for path, count in Counter(map(Path.resolve, paths)).items() if count > 1]:
        raise InputError(f"{repeated[0]} is named twice.")
    shared = os.path.commonpath([path.parent for path in paths])
    choices = (
        [path.stem for path in paths],
        [path.parent.name for path in paths],
        [path.relative_to(shared).as_posix() for path in paths],
    )
    names = next(names for names in choices if len(set(names)) == len(paths))
    return dict(zip(names, sources, strict=True))


def read_lines(sources: Mapping[str, Source]) -> list[Output]:
    """Each file has one system's texts, a line for each prompt."""
    texts, counts = [], {}
    for system, source in sources.items():
        if not isinstance(source.content, Path):
            raise InputError("Only files can be read by their lines.")
        lines = read_text(source.content, source.encoding, "--encoding").rstrip().split("\n")
        counts[source.name] = len(lines)
        for number, line in enumerate(lines, 1):
            texts.append(Output(f"{source.name}, line {number}", system, str(number), line))
    if len(set(counts.values())) > 1:
        found = ", ".join(f"{name} has {count:,}" for name, count in counts.items())
        raise InputError(f"Lines are paired by their place, so the files need as many: {found}.")
    return texts


def read_outputs(
    sources: Mapping[str, Source], named: Mapping[str, str], predictions: str | None
) -> tuple[list[Output], str | None]:
    """With the column that says which texts answer one prompt, if any does.

    A table's name in `sources` is its system's, unless a column says what wrote each text.
    """
    required = [predictions or named.get("text", "text"), *named.values()]
    tables = {name: source.rows(list(dict.fromkeys(required))) for name, source in sources.items()}
    systems = _systems(tables, named)
    prompts = _prompt_column(tables, systems, named)
    problems = Problems()
    texts: list[Output] = []
    for name, rows in tables.items():
        text_column = find_columns(rows[0], named).get("text")
        scores = (
            read_numbers(rows, predictions, problems) if predictions else [math.nan] * len(rows)
        )
        for row, system, score in zip(rows, systems[name], scores, strict=True):
            prompt = plain_name(row[prompts]) if prompts else len(texts)
            for role, value in {"system": system, prompts: prompt}.items():
                if value == "":
                    problems.add(row.place, f"the {role} is empty; give it a name.")
            if abs(score) > _LARGEST_SCORE:
                problems.add(row.place, f"{predictions} is {score:.0e}, too large to average.")
            text = row[text_column] if text_column else ""
            texts.append(Output(row.place, system, prompt, text, score))
    problems.raise_any()
    return texts, prompts


def _systems(tables: Mapping[str, list[Row]], named: Mapping[str, str]) -> dict[str, list[str]]:
    """For each table, what wrote each row. `GPT` and `gpt` are one system, as in `evaluate`."""
    spellings: dict[str, str] = {}
    systems = {}
    for name, rows in tables.items():
        if column := find_columns(rows[0], named).get("system"):
            typed = [plain_name(row[column]) for row in rows]
            systems[name] = [spellings.setdefault(system.casefold(), system) for system in typed]
        else:
            systems[name] = [name] * len(rows)
    return systems


def _prompt_column(
    tables: Mapping[str, list[Row]], systems: Mapping[str, list[str]], named: Mapping[str, str]
) -> str | None:
    """The group's, or else the first likely one in which systems share values."""
    groups = {name: find_columns(rows[0], named).get("group") for name, rows in tables.items()}
    if column := next(filter(None, groups.values()), None):
        if lacking := [name for name, its_own in groups.items() if not its_own]:
            raise InputError(f"The table {lacking[0]} has no column {column}, as the others do.")
        return column
    for column in (named["id"],) if "id" in named else _PROMPT_COLUMNS:
        if not all(column in rows[0] for rows in tables.values()):
            continue
        writers = defaultdict(set)
        for name, rows in tables.items():
            for row, system in zip(rows, systems[name], strict=True):
                writers[plain_name(row[column])].add(system)
        if sum(len(found) > 1 for found in writers.values()) > 1:
            return column
    return None


def require_comparable(
    outputs: Sequence[Output], systems: Sequence[str], failures: Problems
) -> None:
    """`outputs` lacks those that `failures` names."""
    if len(systems) < 2:
        raise InputError(
            f"There is only one system, {systems[0]}. Give a file for each, or name the column of "
            "systems with --system-column."
        )
    if len(systems) > MAX_SYSTEMS:
        raise InputError(
            f"There are {len(systems):,} systems, and the limit is {MAX_SYSTEMS}. Check "
            "--system-column."
        )
    prompts = Counter(system for system, _ in {(o.system, o.prompt) for o in outputs})
    if few := [system for system in systems if prompts[system] < 2]:
        place = next((f" ({o.place})" for o in outputs if o.system == few[0]), "")
        cause = "could be scored" if failures.messages else "are there; check its name"
        message = f"The system {few[0]}{place} needs texts for two prompts, and fewer {cause}."
        raise InputError("\n".join([*failures.summary(), message]))
