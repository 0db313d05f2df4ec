"""Reading whichever corpus `corpus.path` names, and checking it as a whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rst_coherence.corpus import gcdc
from rst_coherence.corpus.entries import Entry, Problems
from rst_coherence.corpus.paragraphs import has_line_paragraphs, normalise
from rst_coherence.corpus.raters import agreement
from rst_coherence.corpus.scale import Scale, match_scale
from rst_coherence.corpus.settings import DEMO_PATH, MAX_TEXT_CHARACTERS, CorpusSettings
from rst_coherence.corpus.table import CORPUS, CorpusAbout
from rst_coherence.corpus.table_corpus import read_table_corpus
from rst_coherence.errors import InputError
from rst_coherence.storage.files import file_sha256
from rst_coherence.storage.section import NO_PATH
from rst_coherence.text.blocks import read_prose
from rst_coherence.text.plain import as_plain
from rst_coherence.text.reading import Reading

_RATER_ROWS = "If each row is one rater's, set corpus.table.raters to rows."


@dataclass(frozen=True)
class Corpus:
    entries: list[Entry]
    about: CorpusAbout
    warnings: list[str]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """As stored in data/corpus.parquet."""
        return [{name: getattr(e, name) for name in CORPUS.schema.names} for e in self.entries]


def read_corpus(settings: CorpusSettings, columns: Sequence[str] = ()) -> Corpus:
    """`columns` hold other systems' scores."""
    path = Path(settings.path)
    problems, warnings = Problems(), Problems()
    files: list[Path] = []
    scale = Scale()
    if columns and (settings.path == DEMO_PATH or path.is_dir()):
        raise InputError(f"A variant names the column {columns[0]}, but the corpus is no table.")
    if settings.path == DEMO_PATH:
        from rst_coherence.corpus.demo import make_demo

        kind, name, label_column = "demo", "State of the Union demonstration", "constructed"
        entries = make_demo(settings.demo.passages, settings.seed, settings.demo.faults)
    elif path.is_dir():
        kind, name, label_column = "gcdc", "GCDC", str(settings.gcdc.label)
        parts = gcdc.find_files(path)
        entries, files = gcdc.read_gcdc(parts, settings, problems), list(parts.values())
        for domain in gcdc.DOMAINS:
            if (domain, "train") not in parts:
                warnings.add(settings.path, f"no {domain} files; the study runs without them.")
    elif path.exists() and settings.path != NO_PATH:
        kind, name, label_column = "table", path.name, ", ".join(settings.table.rating_columns)
        (entries, scale), files = read_table_corpus(path, settings, problems, columns), [path]
    else:
        raise InputError(
            f"There is no corpus at {path}. Set corpus.path to a GCDC folder or to one table. "
            f"{gcdc.HOW_TO_GET} ELLIPSE is open: https://github.com/scrosseye/ELLIPSE-Corpus."
        )
    markup = "none" if kind == "gcdc" else settings.markup  # as the paper read it
    if markup == "auto":
        _keep_prose(entries, settings, warnings)
    entries = _checked_rows(entries, settings, problems, warnings)
    problems.raise_any()
    about = CorpusAbout(
        kind=kind,
        name=" + ".join([name, *settings.others]),
        label_column=label_column,
        constructed_labels=kind == "demo",
        paragraphs=settings.paragraphs,
        markup=markup,
        files={file.name: file_sha256(file) for file in files},
        scale=scale,
        agreement=agreement([entry.ratings for entry in entries]),
    )
    corpus = Corpus(entries, about, warnings.summary() + _doubts(entries, settings, scale))
    for domain in settings.others:
        _join(corpus, domain, settings, columns)
    return corpus


def require_both_splits(corpus: Corpus, settings: CorpusSettings) -> None:
    for split in {"train", "test"} - {entry.split for entry in corpus.entries}:
        raise InputError(
            f"{settings.path} has no {split} rows. Add some, or set corpus.table.columns.split "
            "to null to have a split drawn."
        )


def _join(corpus: Corpus, domain: str, settings: CorpusSettings, columns: Sequence[str]) -> None:
    """Adds another corpus as one domain, with classes of its own and ratings on our scale."""
    if domain in ("average", *(entry.domain for entry in corpus.entries)):
        raise InputError(f"corpus.others.{domain}: a domain has that name; choose another.")
    other = read_corpus(
        settings.model_copy(update=dict(settings.others[domain], others={})), columns
    )
    match_scale(other.entries, [e for e in corpus.entries if e.domain not in settings.others])
    has_domains = len({entry.domain for entry in other.entries}) > 1
    for entry in other.entries:
        entry.id = f"{entry.domain}/{entry.id}" if has_domains else entry.id
        entry.domain = domain
        entry.group = entry.group and f"{domain}/{entry.group}"
        entry.system = entry.system and f"{domain}/{entry.system}"
    corpus.entries.extend(other.entries)
    corpus.warnings.extend(other.warnings)
    corpus.about.files.update(other.about.files)


def _keep_prose(entries: list[Entry], settings: CorpusSettings, warnings: Problems) -> None:
    doubted = []
    for entry in entries:
        if len(entry.text) <= MAX_TEXT_CHARACTERS:
            text = normalise(entry.text, "blank_lines")
            prose = read_prose(text, Reading(settings.paragraphs))
            entry.text = as_plain(text, prose, settings.paragraphs == "lines")
            doubted += [(entry.place, doubt) for doubt in prose.warnings[:1]]
    if doubted:
        place, doubt = doubted[0]
        doubt = doubt.replace("pass --paragraphs lines", "set corpus.paragraphs to lines")
        warnings.add(
            place, f"{doubt} The form of {len(doubted):,} of {len(entries):,} texts is in doubt."
        )


def _checked_rows(
    entries: list[Entry], settings: CorpusSettings, problems: Problems, warnings: Problems
) -> list[Entry]:
    by_id: dict[tuple[str, str], Entry] = {}
    by_text: dict[str, Entry] = {}
    kept = []
    for entry in entries:
        entry.text = normalise(entry.text, settings.paragraphs)
        if not entry.id:
            problems.add(entry.place, "the id is empty; give it one.")
        elif (first := by_id.setdefault((entry.domain, entry.id), entry)) is not entry:
            advice = f" {_RATER_ROWS}" if first.text == entry.text else ""
            problems.add(
                entry.place, f"the id {entry.id!r} is also in {first.place}; change one.{advice}"
            )
        if len(entry.text) > MAX_TEXT_CHARACTERS:
            problems.add(entry.place, f"over {MAX_TEXT_CHARACTERS:,} characters; split the text.")
        elif entry.text:
            kept.append(entry)
            twin = by_text.setdefault(" ".join(entry.text.split()), entry)
            if twin.split != entry.split:
                warnings.add(entry.place, f"the same text is in the other split ({twin.place}).")
        elif settings.skip_empty_texts:
            warnings.add(entry.place, "the text is empty or has no prose, so the row is left out.")
        else:
            problems.add(
                entry.place,
                "the text is empty or has no prose; fill it, or set corpus.skip_empty_texts.",
            )
    return kept


def _doubts(entries: list[Entry], settings: CorpusSettings, scale: Scale) -> list[str]:
    """What can be read, but perhaps not as the user meant."""
    doubts = []
    if flattened := [entry for entry in entries if has_line_paragraphs(entry.text)]:
        doubts.append(
            f"{flattened[0].place}: single line breaks seem to separate paragraphs, in "
            f"{len(flattened):,} of {len(entries):,} texts, but each is read as one paragraph. If "
            "they do, set corpus.paragraphs to lines."
        )
    copies = Counter((entry.domain, entry.group, entry.system, entry.text) for entry in entries)
    if repeated := [e for e in entries if copies[e.domain, e.group, e.system, e.text] > 1]:
        doubts.append(
            f"{repeated[0].place}: {len(repeated):,} rows share their text with another row, and "
            f"each is read as a document of its own. {_RATER_ROWS}"
        )
    sides = {(entry.group, entry.split) for entry in entries if entry.group}
    if torn := [group for group, count in Counter(g for g, _ in sides).items() if count > 1]:
        doubts.append(
            f"The table's own split puts {len(torn):,} groups on two sides, which flatters every "
            "model. Set corpus.table.columns.split to null to have one drawn by group."
        )
    odd = [entry for entry in entries if entry.score not in (None, 1, 2, 3)]
    if scale.kind == "terciles" and len(odd) < 0.05 * len(entries) and odd:
        doubts.append(
            f"{odd[0].place}: the rating is {odd[0].score:g}, though nearly all are 1, 2 or 3. "
            "Unless that is a slip, the ratings are a scale, and are cut at its terciles."
        )
    return doubts + _absent_classes(entries)


def _absent_classes(entries: list[Entry]) -> list[str]:
    counts = Counter((entry.domain, entry.split, entry.label) for entry in entries)
    absent = Problems()
    for domain in dict.fromkeys(entry.domain for entry in entries):
        for split in ("train", "test"):
            if labels := [str(label) for label in (1, 2, 3) if not counts[domain, split, label]]:
                absent.add(f"{domain}, {split} split", f"no text of class {' or '.join(labels)}.")
    return absent.summary()
