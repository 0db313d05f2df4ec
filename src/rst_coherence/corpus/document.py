"""A rated text with its tree and its paragraph, sentence and word structure."""

from dataclasses import dataclass

from rst_coherence.trees.tree import Tree

LABELS = (1, 2, 3)
LABEL_NAMES = ("incoherent", "neutral", "coherent")


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    words: tuple[str, ...]


@dataclass(frozen=True)
class Document:
    """Identified by (domain, id). Offsets point into `text`, which is the repaired text.

    Every EDU has offsets. `label` is 1, 2 or 3, or 0 for a text that is being scored;
    `score` is the raw rating where the corpus has one.
    """

    text: str
    tree: Tree
    edu_words: tuple[tuple[str, ...], ...]
    paragraphs: tuple[tuple[Sentence, ...], ...]
    id: str = ""
    domain: str = ""
    split: str = ""
    label: int = 0
    score: float | None = None

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for paragraph in self.paragraphs for sentence in paragraph]
