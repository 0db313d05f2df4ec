"""Joining a text and its tree into a document."""

from dataclasses import replace
from itertools import accumulate
from typing import Any

from rst_coherence.corpus.document import Document, Sentence
from rst_coherence.text.settings import Splitter
from rst_coherence.text.structure import as_read, sentence_spans
from rst_coherence.text.words import words
from rst_coherence.trees.tree import Tree


def build_document(
    text: str, tree: Tree, splitter: Splitter = "learned", **rating: Any
) -> Document:
    """`rating` holds any of the document's id, domain, split, ratings, group and system."""
    if any(edu.start is None for edu in tree.edus):
        tree = _with_offsets(tree, text)
    visible = as_read(text, splitter)
    # Another parser's EDUs are not slices of the text.
    edus = [
        visible[e.start : e.end] if e.text == text[e.start : e.end] else e.text for e in tree.edus
    ]
    return Document(
        text=text,
        tree=tree,
        edu_words=tuple(tuple(words(edu)) for edu in edus),
        paragraphs=tuple(
            tuple(
                Sentence(start, end, tuple(words(visible[start:end]))) for start, end in paragraph
            )
            for paragraph in sentence_spans(text, splitter)
        ),
        **rating,
    )


def _with_offsets(tree: Tree, text: str) -> Tree:
    """Place EDUs by counting letters and digits, which other parsers' tokenisers keep.

    Where the counts differ (a transliterated text), offsets are proportional.
    """
    letters = [offset for offset, character in enumerate(text) if character.isalnum()]
    counts = list(accumulate(sum(map(str.isalnum, edu.text)) for edu in tree.edus))
    ranks = [count * len(letters) // max(counts[-1], 1) for count in counts[:-1]]
    cuts = [0, *(letters[rank] if rank < len(letters) else len(text) for rank in ranks), len(text)]
    edus = (replace(edu, start=cuts[i], end=cuts[i + 1]) for i, edu in enumerate(tree.edus))
    return Tree(tuple(edus), tree.nodes)
