"""The one account of what code a thing depends on. Every cache key and stage hash comes from it.

A module depends on what it imports, at its top or inside a function, and on any data file beside it
that it names. Code is hashed by its syntax, so comments, docstrings and layout do not count.
"""

import ast
import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.files import file_sha256
from rst_coherence.storage.template import LIBRARY_ROOT

_LIBRARY = "rst_coherence"
_OURS = (_LIBRARY, "pipeline", "flows")  # never looked for among the installed packages
# What our own results depend on, by import name. A new release of the rest changes no number.
_NUMERICAL = {
    "sklearn": "scikit-learn",
    "markdown_it": "markdown-it-py",
    **{name: name for name in ("numpy", "scipy", "numba", "torch", "tokenizers", "transformers")},
    **{name: name for name in ("nltk", "anyascii", "textblob")},
}
_WITH_DOCSTRINGS = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class Reach:
    """`files` is by import path, as in "rst_coherence/text/lines.py"; `versions` by library."""

    files: dict[str, Path]
    hashes: dict[str, str]
    versions: dict[str, str]


@dataclass(frozen=True)
class _Source:
    digest: str
    imports: list[tuple[int, str]]  # how many dots lead, and a name that may be a module
    for_types: list[str]  # imported under TYPE_CHECKING, as a package that loads lazily does
    strings: list[str]


def code_fingerprint(*modules: str, root: Path | None = None) -> str:
    """For a cache key: all the code that these modules can reach, and their libraries' versions."""
    found = reach(*modules, root=root)
    return fingerprint(found.hashes, found.versions)


def reach(*modules: str, root: Path | None = None) -> Reach:
    """Each is "module" or "module:name", from the library, `root` or an installed package."""
    pending = [module.partition(":")[0] for module in modules]
    followed = {module.partition(".")[0] for module in pending}
    locate, seen = cache(partial(_locate, root=root, followed=followed)), set()
    found = Reach({}, {}, {})
    while pending:
        if (module := pending.pop()) in seen:
            continue
        seen.add(module)
        package, _, name = module.rpartition(".")
        if package:
            pending.append(package)
        if not (located := locate(module)):
            if parent := package and locate(package):
                lazy = _read(parent[1]).for_types if parent[1].name == "__init__.py" else []
                pending += [target for target in lazy if target.endswith(f".{name}")]
            continue
        key, path = located
        source = _read(path)
        found.files[key], found.hashes[key] = path, source.digest
        is_ours = module.partition(".")[0] in _OURS
        for dots, imported in source.imports:
            parts = key.split("/")[:-dots] if dots else []
            pending.append(".".join(filter(None, [*parts, imported])))
            top = pending[-1].partition(".")[0]
            if top not in followed and not locate(top):
                found.versions.update(_versions(top, is_ours))
        for data in _data_files(path, source) if is_ours else []:
            data_key = f"{key.rpartition('/')[0]}/{data.name}"
            found.files[data_key], found.hashes[data_key] = data, file_sha256(data)
    return found


def _locate(module: str, root: Path | None, followed: set[str]) -> tuple[str, Path] | None:
    top = module.partition(".")[0]
    folders = [LIBRARY_ROOT.parent] if top == _LIBRARY else [root] if root else []
    if top in followed and top not in _OURS:
        with suppress(ImportError, ValueError):
            if (spec := find_spec(top)) and spec.origin:
                folders.append(
                    Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]
                )
    stem = module.replace(".", "/")
    for folder in folders:
        for key in (f"{stem}/__init__.py", f"{stem}.py"):
            if (folder / key).is_file():
                return key, folder / key
    return None


def _data_files(path: Path, source: _Source) -> Iterator[Path]:
    beside = {file.name for file in path.parent.iterdir() if file.suffix not in ("", ".py")}
    return (path.with_name(name) for name in beside.intersection(source.strings))


@cache
def _versions(top: str, is_ours: bool) -> dict[str, str]:
    if top in _NUMERICAL:
        names = [_NUMERICAL[top]]
    else:
        names = [] if is_ours else _distributions().get(top, [])
    try:
        return {name: metadata.version(name).partition("+")[0] for name in names}
    except metadata.PackageNotFoundError:
        return {}


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


def _read(path: Path) -> _Source:
    return _analyse(path.read_bytes())


@lru_cache(1024)
def _analyse(content: bytes) -> _Source:
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError):  # importing it gives the better message
        return _Source(hashlib.sha256(content).hexdigest(), [], [], [])
    # ast.dump would do, but its text changes from one Python to the next.
    outline: list[str] = []
    imports, for_types, strings = [], [], []
    pending: list[tuple[object, bool]] = [(tree, False)]
    while pending:
        node, only_for_types = pending.pop()
        if isinstance(node, list):
            outline.append(f"[{len(node)}")
            pending += [(item, only_for_types) for item in node]
        elif isinstance(node, ast.AST):
            if isinstance(node, _WITH_DOCSTRINGS) and ast.get_docstring(node, False) is not None:
                del node.body[0]
            if only_for_types:
                for_types += [name for _, name in _imported(node)]
            else:
                imports += _imported(node)
            fields = {name: v for name, v in ast.iter_fields(node) if v is not None and v != []}
            outline.append(f"{type(node).__name__}({','.join(fields)})")
            guards = isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"
            for name, value in fields.items():
                pending.append((value, only_for_types or (guards and name == "body")))
        else:
            outline.append(ascii(node))
            if isinstance(node, str) and "." in node:
                strings.append(node)
    digest = hashlib.sha256("\n".join(outline).encode()).hexdigest()
    return _Source(digest, imports, for_types, strings)


def _imported(node: ast.AST) -> list[tuple[int, str]]:
    if isinstance(node, ast.Import):
        return [(0, alias.name) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        prefix = f"{node.module}." if node.module else ""
        return [(node.level, prefix + alias.name) for alias in node.names]
    return []
