"""data/corpus.parquet and data/repaired.parquet: one row for each rated text."""

from typing import Literal

import pyarrow as pa

from rst_coherence.corpus.raters import Agreement
from rst_coherence.corpus.rating_fields import RATING_FIELDS
from rst_coherence.corpus.scale import Scale
from rst_coherence.storage.section import Section
from rst_coherence.storage.tables import TableFormat
from rst_coherence.text.reading import Markup, Paragraphs

CORPUS = TableFormat("corpus", 3, pa.schema([*RATING_FIELDS, ("text", pa.string())]))


class CorpusAbout(Section):
    """The table's metadata. `files` has each input's SHA-256."""

    kind: Literal["gcdc", "table", "demo"]
    name: str
    label_column: str
    constructed_labels: bool = False
    paragraphs: Paragraphs = "blank_lines"
    markup: Markup = "none"
    files: dict[str, str] = {}
    scale: Scale = Scale()
    agreement: Agreement | None = None
