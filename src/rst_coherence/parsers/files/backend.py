"""The `files` backend: <id>.dis or <id>.rs3, or the paper's authors' gcdc_trees folder."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from rst_coherence.errors import InputError
from rst_coherence.parsers.interface import Backend, Failure, Opening, Parser, Request
from rst_coherence.parsers.settings import FilesSettings, ParserSettings
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.files import file_sha256
from rst_coherence.storage.section import NO_PATH
from rst_coherence.trees.reading import TREE_SUFFIXES, read_tree
from rst_coherence.trees.relations import UnknownRelationError
from rst_coherence.trees.tree import Tree, TreeError


class FilesParser(Parser):
    def __init__(self, settings: FilesSettings) -> None:
        self._settings = settings
        # Looking ids up here keeps them from ever becoming paths.
        self._files = _tree_files(settings)
        hashes = [(name, file_sha256(p)) for name, paths in self._files.items() for p in paths]
        self.identity = {"backend": "files", "trees": fingerprint(sorted(hashes))[:16]}

    def parse(self, requests: Sequence[Request]) -> list[Tree | Failure]:
        return [self._read(request) for request in requests]

    def _read(self, request: Request) -> Tree | Failure:
        paths = self._files.get(request.id, [])
        own = {request.domain.casefold(), f"{request.domain}_{request.split}".casefold()}
        if in_own_folder := [path for path in paths if path.parent.name.casefold() in own]:
            paths = in_own_folder
        else:
            paths = [path for path in paths if not path.name.endswith("_tree.txt")]
            if len({path.parent for path in paths}) > 1:  # other domains use this id too
                return Failure("no tree file", f"Put it in a folder named {request.domain}.")
        if not paths:
            return Failure("no tree file")
        if len(paths) > 1:
            raise InputError(f"{paths[0]} and {paths[1]} are both trees of {request.id}; keep one.")
        try:
            tree = read_tree(paths[0], self._settings.relations, self._settings.encoding)
        except UnknownRelationError:
            raise
        except TreeError as error:
            detail = str(error).removeprefix(f"{paths[0]}: ")
            return Failure("no tree in the file", detail)
        if not _same_text(" ".join(edu.text for edu in tree.edus), request.text):
            return Failure("the tree is of another text")
        return tree


def _same_text(first: str, second: str) -> bool:
    """Loose, since the other parser's input had repairs of its own. It catches a stale tree."""
    first, second = (
        "".join(c for c in t.lower() if c.isalnum() and c.isascii()) for t in (first, second)
    )
    if first == second:
        return True
    grams = [{text[i : i + 6] for i in range(len(text))} for text in (first, second)]
    return len(grams[0] & grams[1]) >= 0.5 * max(map(len, grams))


def _tree_files(settings: FilesSettings) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for path in sorted(Path(settings.path).rglob("*")) if settings.path != NO_PATH else []:
        if path.name.startswith("F") and path.name.endswith("_tree.txt"):
            files[path.name[1:].removesuffix("_tree.txt")].append(path)
        elif path.suffix.lower() in TREE_SUFFIXES and path.suffix.lower() != ".json":
            files[path.stem].append(path)
    if not files:
        raise InputError(
            f"There are no trees in {settings.path}. Set parser.files.path to a folder of <id>.dis "
            "or <id>.rs3 files, or to the gcdc_trees folder that the paper's authors send."
        )
    return files


class FilesBackend(Backend):
    reads_the_text = False

    def open(self, settings: ParserSettings, opening: Opening) -> FilesParser:
        return FilesParser(settings.files)

    def check(self, settings: ParserSettings, opening: Opening) -> None:
        _tree_files(settings.files)


BACKEND = FilesBackend()
