"""What `compare` found, for a terminal and as a page."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rst_coherence.evaluation.generators import SystemTest
from rst_coherence.report.findings import Findings, Plot, print_table, say
from rst_coherence.report.table import Cell, Table
from rst_coherence.report.wording import listed, p_in_words
from rst_coherence.report.yardsticks import on_its_scale
from rst_coherence.scoring.comparing import Compared
from rst_coherence.storage.files import replacing, write_text


def findings(compared: Compared, with_texts: bool) -> Findings:
    tables = [_system_table(compared), _difference_table(compared), _fault_table(compared)]
    names_faults = any(system.faults for system in compared.systems.values())
    no_faults = f"Faults are not counted, because {compared.scorer} does not name them."
    return Findings(
        answer=[conclusion(compared)],
        cautions=list(cautions(compared)),
        plot=_plot(compared),
        tables=[table for table in tables if table.rows],
        notes=[] if names_faults else [no_faults],
        worst=compared.worst if with_texts else {},
    )


def print_compared(compared: Compared) -> None:
    found = findings(compared, with_texts=False)
    for table in found.tables:
        print_table(table)
    say(*found.answer, *(f"Caution: {caution}" for caution in found.cautions), *found.notes)
    if compared.signature:
        say(f"Signature: {compared.signature}")


def write_compared(folder: Path, compared: Compared) -> Path:
    found = findings(compared, with_texts=True)
    for table in found.tables:
        table.write(folder / "tables")
    if found.notes:  # an earlier scorer's faults would pass for this one's
        for suffix in ("csv", "md", "tex"):
            (folder / f"tables/faults.{suffix}").unlink(missing_ok=True)
    for name, records in {
        "all_systems": system_records(compared),
        "all_differences": _difference_records(compared),
    }.items():
        table = Table(name, "", "", list(records[0]))
        for record in records:
            table.add(*("" if value is None else str(value) for value in record.values()))
        write_text(folder / f"tables/{name}.csv", table.to_csv())
    for format in ("svg", "pdf"):
        with replacing(folder / f"figures/systems.{format}") as temporary:
            temporary.write_bytes(_plot(compared).draw(format))
    write_text(folder / "report.html", found.to_html("Which system is the most coherent?"))
    return folder / "report.html"


def system_records(compared: Compared) -> list[dict[str, Any]]:
    return [
        {"system": name, "mean": system.mean, "low": system.interval[0], "high": system.interval[1]}
        | {"texts": system.texts, "unscored": system.unscored, "mean_words": system.mean_words}
        | (system.faults or {})
        for name, system in compared.systems.items()
    ]


def _difference_records(compared: Compared) -> list[dict[str, Any]]:
    records = [asdict(test) for test in compared.comparisons]
    for record in records:
        record["low"], record["high"] = record.pop("interval")
    return records


def conclusion(compared: Compared) -> str:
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


def cautions(compared: Compared) -> Iterator[str]:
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


def _lacks_prompts(test: SystemTest, compared: Compared) -> bool:
    own = (compared.systems[name].prompts for name in (test.first, test.second))
    return not test.paired or test.prompts < max(own)


def _plot(compared: Compared) -> Plot:
    points = [(name, system.mean, system.interval) for name, system in compared.systems.items()]
    return Plot("Mean score, with its 95% interval", points)


def _system_table(compared: Compared) -> Table:
    has_lengths = any(system.mean_words for system in compared.systems.values())
    header = ["System", "Mean", "95% interval", "Texts", *(["Mean words"] if has_lengths else [])]
    caption = f"Mean scores by {compared.signature or compared.scorer}, with Student's intervals."
    table = Table("systems", "Systems", caption, header)
    for name, system in compared.systems.items():
        words = [f"{system.mean_words or 0:.0f}"] if has_lengths else []
        low, high = map(on_its_scale, system.interval)
        table.add(name, on_its_scale(system.mean), f"[{low}, {high}]", f"{system.texts:,}", *words)
    return table


def _difference_table(compared: Compared) -> Table:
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


def _fault_table(compared: Compared) -> Table:
    shares = [system.faults or {} for system in compared.systems.values()]
    caption = "The share of each system's texts in which the scorer finds that kind of fault."
    table = Table(
        "faults", "Texts with each fault, in percent", caption, ["Fault", *compared.systems]
    )
    for kind in shares[0]:
        table.add(kind, *(f"{100 * its_own[kind]:.1f}" for its_own in shares))
    return table
