"""Drawing a test split. A group's texts, and copies of a text, always stay together."""

from collections import defaultdict
from collections.abc import Sequence

from rst_coherence.corpus.entries import Entry
from rst_coherence.storage.cache import fingerprint


def draw_stable(entries: Sequence[Entry], test_fraction: float, seed: int) -> None:
    """Each unit's side follows from its own hash, so adding or removing rows moves no other."""
    units = _units(entries, seed)
    sides = {
        key: "test" if int(key[:13], 16) / 16**13 < test_fraction else "train" for key in units
    }
    if len(units) > 1:  # in a tiny corpus, chance may leave a side empty
        sides[min(units)], sides[max(units)] = "test", "train"
    for key, unit in units.items():
        for entry in unit:
            entry.split = sides[key]


def draw_stratified(entries: Sequence[Entry], test_fraction: float, seed: int) -> None:
    """Exact shares of each domain and label, whatever the row order. A new row moves others."""
    units = _units(entries, seed)
    strata = {key: min((e.domain, e.label) for e in unit) for key, unit in units.items()}
    seen = tested = 0
    for key in sorted(units, key=lambda key: (strata[key], key)):
        seen += len(units[key])
        is_test = tested < round(seen * test_fraction)
        if is_test:
            tested += len(units[key])
        for entry in units[key]:
            entry.split = "test" if is_test else "train"


def _units(entries: Sequence[Entry], seed: int) -> dict[str, list[Entry]]:
    units = defaultdict(list)
    for entry in entries:
        units[fingerprint(seed, entry.group or entry.text.split())].append(entry)
    return units
