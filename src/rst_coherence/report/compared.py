"""What `compare` found, for a terminal, a notebook, as JSON, and as a page."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rst_coherence.evaluation.generators import SystemTest
from rst_coherence.evaluation.outputs import Output
from rst_coherence.evaluation.source import Name
from rst_coherence.report.findings import Findings, require_folder, say
from rst_coherence.report.summary import print_rows
from rst_coherence.report.table import Cell, Table, as_csv
from rst_coherence.report.wording import listed, on_its_scale, p_in_words
from rst_coherence.scoring.score import Score, SentenceFit
from rst_coherence.storage.files import replacing, write_text

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Rated(Output):
    """`rating` is None for a score that came from a column."""

    rating: Score | None = None

    @property
    def faulty(self) -> list[SentenceFit]:
        sentences = self.rating.sentences if self.rating else None
        return [sentence for sentence in sentences or () if sentence.faults]


@dataclass(frozen=True)
class SystemResult:
    """`faults` is the share of its texts with each kind, and None if the scorer names none.

    `warnings` counts the texts with each, and `unscored` those that were left out.
    """

    mean: float
    interval: tuple[float, float]
    texts: int
    prompts: int
    unscored: int
    mean_words: float | None
    faults: dict[str, float] | None
    warnings: dict[str, int]


@dataclass(frozen=True)
class SystemComparison:
    """`systems` come best first, and `errors` name the texts that were left out."""

    scorer: str
    signature: str | None
    paired_by: str | None
    systems: dict[str, SystemResult]
    comparisons: list[SystemTest]
    length_gives_order: bool
    worst: dict[str, list[Rated]]
    errors: list[str]
    scorer_note: str | None

    @property
    def conclusion(self) -> str:
        return _conclusion(self)

    @property
    def cautions(self) -> list[str]:
        return list(_cautions(self))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "version": 1,
            **{name: getattr(self, name) for name in ("scorer", "signature", "paired_by")},
            "systems": {name: asdict(system) for name, system in self.systems.items()},
            "comparisons": [asdict(test) for test in self.comparisons],
            **{name: getattr(self, name) for name in ("conclusion", "cautions", "errors")},
        }

    def to_frame(self) -> "DataFrame":
        """A row for each system."""
        from pandas import DataFrame

        return DataFrame(self._records())

    def write(self, folder: Name) -> Path:
        """What `--out` writes. Returns the page."""
        folder, found = require_folder(folder), self._findings()
        for suffix in ("csv", "md", "tex"):  # an earlier scorer's faults would pass for this one's
            (folder / f"tables/faults.{suffix}").unlink(missing_ok=True)
        for table in found.tables:
            table.write(folder / "tables")
        differences = [asdict(test) for test in self.comparisons]
        for record in differences:
            record["low"], record["high"] = record.pop("interval")
        for name, records in {"systems": self._records(), "differences": differences}.items():
            lines = [list(records[0]), *(list(record.values()) for record in records)]
            write_text(folder / f"tables/all_{name}.csv", as_csv(lines))
        for format in ("svg", "pdf"):
            with replacing(folder / f"figures/systems.{format}") as temporary:
                temporary.write_bytes(found.draw(format))
        page = found.to_html("Which system is the most coherent?", self.worst)
        write_text(folder / "report.html", page)
        return folder / "report.html"

    def print(self) -> None:
        found = self._findings()
        for table in found.tables:
            print_rows(table.title, table.lines())
        say(*found.answer, *(f"Caution: {caution}" for caution in found.cautions), *found.notes)
        if self.signature:
            say(f"Signature: {self.signature}")

    def __repr__(self) -> str:
        return f"<SystemComparison: {self.conclusion!r}>"

    def _repr_html_(self) -> str:
        return self._findings().to_html()

    def _records(self) -> list[dict[str, Any]]:
        return [
            {"system": name, "mean": s.mean, "low": s.interval[0], "high": s.interval[1]}
            | {"texts": s.texts, "unscored": s.unscored, "mean_words": s.mean_words}
            | (s.faults or {})
            for name, s in self.systems.items()
        ]

    def _findings(self) -> Findings:
        faults = _fault_table(self)
        no_faults = f"Faults are not counted, because {self.scorer} does not name them."
        return Findings(
            answer=[self.conclusion],
            cautions=self.cautions,
            tables=[
                _system_table(self),
                _difference_table(self),
                *([faults] if faults.rows else []),
            ],
            axis="Mean score, with its 95% interval",
            points=[(name, system.mean, system.interval) for name, system in self.systems.items()],
            notes=[] if faults.rows else [no_faults],
        )


def _conclusion(compared: SystemComparison) -> str:
    """One sentence: where the leader stands, and what more prompts would settle."""
    leader = next(iter(compared.systems))
    its_own = [test for test in compared.comparisons if test.first == leader]
    above = [test.second for test in its_own if test.significant and test.effect > 0]
    below = [test.second for test in its_own if test.significant and test.effect < 0]
    unsettled = [test for test in its_own if not test.significant]
    if len(above) == len(its_own):
        text = f"{leader} is the most coherent, significantly above {listed(above)}"
        unsettled = [test for test in compared.comparisons if not test.significant]
        if len(unsettled) == 1:
            text += f"; {unsettled[0].first} cannot be told from {unsettled[0].second}"
        elif unsettled:
            text += f"; {len(unsettled)} pairs of the others cannot be told apart"
    else:
        claims = [
            f"is significantly above {listed(above)}" if above else "",
            f"is significantly below {listed(below)}" if below else "",
        ]
        if unsettled:
            claims.append(f"cannot be told from {listed([t.second for t in unsettled], 'or')}")
        text = f"{leader} {' but '.join(filter(None, claims))}"
    return f"By {compared.scorer}, {text}{_what_would_settle(unsettled)}."


def _what_would_settle(tests: Sequence[SystemTest]) -> str:
    if not tests:
        return ""
    reachable = [test for test in tests if test.more_prompts]
    if not reachable:
        return ", and no likely number of prompts would settle so small a difference"
    hardest = max(reachable, key=lambda test: test.more_prompts or 0)
    what = "that" if reachable == tests else f"{hardest.first} against {hardest.second}"
    more = _roughly(hardest.more_prompts)
    prompts = "prompt" if more == "1" else "prompts"
    return f", and about {more} more {prompts} would settle {what} if the difference holds"


def _roughly(count: int | None) -> str:
    """Up, to two digits."""
    if count is None:
        return ""
    unit = 10 ** max(len(str(count)) - 2, 0)
    return f"{math.ceil(count / unit) * unit:,}"


def _cautions(compared: SystemComparison) -> Iterator[str]:
    systems = compared.systems
    if compared.length_gives_order:
        yield "Length alone would give the same order, so the scores may reflect length."
    if unscored := [f"{s.unscored:,} by {name}" for name, s in systems.items() if s.unscored]:
        yield (
            f"Texts that could not be scored are left out: {listed(unscored)}. That flatters a "
            "system whose worst texts they are."
        )
    if not compared.paired_by:
        yield (
            "No column says which texts share a prompt, so the tests are unpaired and weaker. "
            "Name one with --group-column."
        )
    elif any(_lacks_prompts(test, compared) for test in compared.comparisons):
        yield (
            "The systems do not all have the same prompts. Each mean is over a system's own, and "
            "each difference over those that the two share, or unpaired if they share under two."
        )
    for name, system in systems.items():
        for warning, count in system.warnings.items():
            yield f"{count:,} of {system.texts:,} texts by {name} drew this warning: {warning}"
    if compared.scorer_note:
        yield compared.scorer_note


def _lacks_prompts(test: SystemTest, compared: SystemComparison) -> bool:
    own = (compared.systems[name].prompts for name in (test.first, test.second))
    return not test.paired or test.prompts < max(own)


def _system_table(compared: SystemComparison) -> Table:
    has_lengths = any(system.mean_words for system in compared.systems.values())
    header = ["System", "Mean", "95% interval", "Texts", *(["Mean words"] if has_lengths else [])]
    caption = f"Mean scores by {compared.signature or compared.scorer}, with Student's intervals."
    table = Table("systems", "Systems", caption, header)
    for name, system in compared.systems.items():
        words = [f"{system.mean_words or 0:.0f}"] if has_lengths else []
        low, high = map(on_its_scale, system.interval)
        table.add(name, on_its_scale(system.mean), f"[{low}, {high}]", f"{system.texts:,}", *words)
    return table


def _difference_table(compared: SystemComparison) -> Table:
    title = f"Differences, paired by {compared.paired_by}" if compared.paired_by else "Differences"
    method = "Paired t-tests" if compared.paired_by else "Welch's t-tests"
    caption = (
        f"The first system's mean less the second's. {method}, two-sided, with Holm's correction "
        "over this table; bold is significant at 0.05. More prompts is how many would give an 80% "
        "chance of showing a difference of this size."
    )
    header = ["Pair", "Difference", "95% interval", "Prompts", "Holm p", "More prompts"]
    table = Table("differences", title, caption, header)
    for test in compared.comparisons:
        low, high = map(on_its_scale, test.interval)
        table.add(
            f"{test.first} – {test.second}",
            Cell(on_its_scale(test.effect), bold=test.significant),
            f"[{low}, {high}]",
            f"{test.prompts:,}" if test.paired else "unpaired",
            p_in_words(test.p_holm),
            "settled" if test.significant else _roughly(test.more_prompts) or "too many",
        )
    return table


def _fault_table(compared: SystemComparison) -> Table:
    shares = [system.faults or {} for system in compared.systems.values()]
    caption = "The share of each system's texts in which the scorer finds that kind of fault."
    table = Table(
        "faults", "Texts with each fault, in percent", caption, ["Fault", *compared.systems]
    )
    for kind in shares[0]:
        table.add(kind, *(f"{100 * its_own[kind]:.1f}" for its_own in shares))
    return table
