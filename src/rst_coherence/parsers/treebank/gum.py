"""GUM's documents as raw text with gold trees, from the layout of its repository."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

from rst_coherence.errors import InputError
from rst_coherence.storage.files import read_text
from rst_coherence.trees.dis import read_dis
from rst_coherence.trees.tree import Edu, Node, Tree

SPOKEN_GENRES = ("conversation", "court", "podcast", "speech", "vlog")
PASSAGE_WORDS = range(80, 301)


@dataclass(frozen=True)
class GoldDocument:
    """`tags` gives the part of speech and dependency label of the word at an offset."""

    name: str
    text: str
    tree: Tree
    sentence_starts: frozenset[int]
    tags: dict[int, tuple[str, str]]

    @property
    def genre(self) -> str:
        return self.name.split("_")[1]

    def offset(self, edu: int) -> int:
        return (self.tree.edus[edu].start or 0) if edu < len(self.tree.edus) else len(self.text)

    def subtrees(self, max_words: int) -> Iterator[tuple[int, int]]:
        """In order, the EDU ranges of the largest subtrees of up to this many words."""
        count = len(self.tree.edus)
        words = [0, *accumulate(len(edu.text.split()) for edu in self.tree.edus)]
        splits = {(node.start, node.end): node.split for node in self.tree.nodes}
        pending = [(0, count)]
        while pending:
            start, end = pending.pop()
            if words[end] - words[start] <= max_words or end - start == 1:
                yield start, end
            else:
                pending += [(splits[start, end], end), (start, splits[start, end])]

    def passages(self) -> Iterator[tuple[str, Tree]]:
        """The largest whole-sentence subtrees of 80 to 300 words, as texts with their trees."""
        edges = self.sentence_starts | {len(self.text)}
        for start, end in self.subtrees(PASSAGE_WORDS[-1]):
            first, last = self.offset(start), self.offset(end)
            text = self.text[first:last].strip()
            if {first, last} <= edges and len(text.split()) in PASSAGE_WORDS:
                nodes = [
                    Node(n.start - start, n.split - start, n.end - start, n.nuclearity, n.relation)
                    for n in self.tree.nodes
                    if start <= n.start and n.end <= end
                ]
                edus = (Edu(edu.text) for edu in self.tree.edus[start:end])
                yield text, Tree(tuple(edus), tuple(nodes))


def read_split(folder: Path, split: str) -> list[GoldDocument]:
    """Reddit documents are left out, because the repository masks their text."""
    if not (folder / "splits.md").is_file():
        raise InputError(f"{folder} is not a checkout of https://github.com/amir-zeldes/gum.")
    sections = re.split(r"^## (\w+)\s*$", read_text(folder / "splits.md"), flags=re.M)
    listing = dict(zip(sections[1::2], sections[2::2], strict=True)).get(split, "")
    documents = [
        _read_document(folder, name)
        for name in re.findall(r"\* (GUM_\w+)", listing)
        if "_reddit_" not in name and (folder / f"rst/lisp_binary/{name}.dis").exists()
    ]
    if not documents:
        raise InputError(f"{folder} holds no document of the split {split!r}.")
    return documents


def _read_document(folder: Path, name: str) -> GoldDocument:
    tree = read_dis(read_text(folder / f"rst/lisp_binary/{name}.dis"))
    text, sentence_starts, tags, cursor, gap = "", set(), {}, 0, ""
    for line in read_text(folder / f"dep/{name}.conllu").split("\n"):
        if line == "# newpar" and text:
            gap = "\n\n"
        elif line.startswith("# text = "):
            cursor = len(text + gap)
            sentence_starts.add(cursor)
            text, gap = text + gap + line.removeprefix("# text = "), " "
        elif (cells := line.split("\t"))[0].isdigit() and (at := text.find(cells[1], cursor)) >= 0:
            tags[at], cursor = (cells[4], cells[7]), at + len(cells[1])
    # The trees' text is tokenised, but has the same characters apart from spaces.
    characters = [offset for offset, character in enumerate(text) if not character.isspace()]
    counts = list(accumulate(len("".join(edu.text.split())) for edu in tree.edus))
    if counts[-1] != len(characters):
        raise InputError(f"{folder}: the tree and the sentences of {name} hold different texts.")
    cuts = [0, *(characters[count] for count in counts[:-1]), len(text)]
    edus = tuple(Edu(text[start:end], start, end) for start, end in pairwise(cuts))
    return GoldDocument(name, text, Tree(edus, tree.nodes), frozenset(sentence_starts), tags)
