"""data/trees.parquet: one row for each parsed document."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from rst_coherence.corpus.document import Document, Sentence
from rst_coherence.corpus.rating_fields import RATING_FIELDS
from rst_coherence.storage.tables import TableFormat
from rst_coherence.trees.tree import Edu, Node, Tree

_SPAN = [("start", pa.int32()), ("end", pa.int32())]
_WORDS = ("words", pa.list_(pa.string()))
_NODE = [
    *_SPAN,
    ("split", pa.int32()),
    ("nuclearity", pa.string()),
    ("relation", pa.string()),
    ("probability", pa.float64()),
]

DOCUMENTS = TableFormat(
    "trees",
    2,
    pa.schema(
        [
            *RATING_FIELDS,
            ("text", pa.string()),
            ("edus", pa.list_(pa.struct([("text", pa.string()), *_SPAN, _WORDS]))),
            ("nodes", pa.list_(pa.struct(_NODE))),
            ("paragraphs", pa.list_(pa.list_(pa.struct([*_SPAN, _WORDS])))),
        ]
    ),
)


def write_documents(path: Path, documents: Iterable[Document]) -> None:
    DOCUMENTS.write_rows(path, map(_to_row, documents), {})


def read_documents(path: Path) -> Iterator[Document]:
    return map(_from_row, DOCUMENTS.read_rows(path))


def _to_row(document: Document) -> dict[str, Any]:
    return {
        **{name: getattr(document, name) for name, _ in RATING_FIELDS},
        "text": document.text,
        "edus": [
            {"text": edu.text, "start": edu.start, "end": edu.end, "words": words}
            for edu, words in zip(document.tree.edus, document.edu_words, strict=True)
        ],
        "nodes": [{name: getattr(node, name) for name, _ in _NODE} for node in document.tree.nodes],
        "paragraphs": [
            [{"start": s.start, "end": s.end, "words": s.words} for s in paragraph]
            for paragraph in document.paragraphs
        ],
    }


def _from_row(row: dict[str, Any]) -> Document:
    edus, nodes, paragraphs = row.pop("edus"), row.pop("nodes"), row.pop("paragraphs")
    return Document(
        tree=Tree(
            tuple(Edu(edu["text"], edu["start"], edu["end"]) for edu in edus),
            tuple(Node(**node) for node in nodes),
        ),
        edu_words=tuple(map(_shared_words, edus)),
        paragraphs=tuple(
            tuple(Sentence(s["start"], s["end"], _shared_words(s)) for s in paragraph)
            for paragraph in paragraphs
        ),
        **row,
    )


def _shared_words(unit: dict[str, Any]) -> tuple[str, ...]:
    # A corpus repeats few words many times; interning keeps one copy of each.
    return tuple(map(sys.intern, unit["words"]))
