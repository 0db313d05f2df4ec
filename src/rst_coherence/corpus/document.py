"""A rated text with its tree and its paragraph, sentence and word structure."""

from dataclasses import dataclass, replace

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
    """A text with its RST tree. `id` and `domain` identify it; offsets point into `text`.

    A model is given documents without their ratings: `label` is then 0, and `score` None.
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
    group: str | None = None
    system: str | None = None

    def unrated(self) -> "Document":
        return replace(self, label=0, score=None)

    @property
    def sizes(self) -> tuple[int, int, int]:
        """How many words, sentences and paragraphs it has."""
        words = sum(len(sentence.words) for sentence in self.sentences)
        return words, len(self.sentences), len(self.paragraphs)

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for paragraph in self.paragraphs for sentence in paragraph]
