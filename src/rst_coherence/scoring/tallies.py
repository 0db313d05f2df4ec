"""Rating a table's texts, each only once, and counting the scorer's warnings."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring.score import Rater, Score
from rst_coherence.text.reading import Reading

_TEXTS_PER_BATCH = 32
_QUOTATION = re.compile(r"""(?<!\w)(['"]).*\1(?!\w)""")


def rate_all(rater: Rater, texts: Sequence[str], reading: Reading) -> list[Score | Failure]:
    """In batches, so that a cached rater keeps what is done."""
    distinct, found = list(dict.fromkeys(texts)), dict[str, Score | Failure]()
    with progress_bar() as bar:
        task = bar.add_task("Scoring", total=len(distinct))
        for start in range(0, len(distinct), _TEXTS_PER_BATCH):
            batch = distinct[start : start + _TEXTS_PER_BATCH]
            found.update(zip(batch, rater.rate(batch, reading), strict=True))
            bar.advance(task, len(batch))
    return [found[text] for text in texts]


def progress_bar(is_wanted: bool = True) -> Progress:
    """It shows only on a terminal, and leaves nothing behind."""
    is_hidden = not (is_wanted and sys.stderr.isatty())
    return Progress(
        *("Scoring", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left"),
        console=Console(stderr=True, quiet=is_hidden),  # or an older rich ends with a blank line
        speed_estimate_period=600,
        transient=True,
        redirect_stdout=False,
        disable=is_hidden,
    )


def count_warnings(scores: Iterable[Score]) -> dict[str, int]:
    """How many texts have each. Those that differ only in what they quote count as the first."""
    alike = defaultdict(list)
    for score in scores:
        for kind, warning in {_QUOTATION.sub("", w): w for w in score.warnings}.items():
            alike[kind].append(warning)
    return {warnings[0]: len(warnings) for warnings in alike.values()}
