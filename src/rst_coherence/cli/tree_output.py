"""Printing trees, or saving one file each."""

import errno
import logging
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rst_coherence.errors import InputError
from rst_coherence.storage.files import write_text

if TYPE_CHECKING:
    from rst_coherence.trees.tree import Tree

# These would befall every other file too.
_FATAL_ERRNOS = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EROFS)
Format = Literal["text", "dis", "rs3", "json", "html", "svg", "classic"]
FormatOption = Annotated[Format, typer.Option(help="text draws the tree.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Save <stem>.<format> files here.")]


def suffix_of(format: Format) -> str:
    return ".svg" if format == "classic" else f".{format}"


def emit_trees(
    paths: Sequence[Path], tree_of: "Callable[[Path], Tree]", format: Format, out: Path | None
) -> None:
    """One bad input is reported, and does not stop the rest."""
    from rst_coherence.trees.formats import format_tree

    several = len(paths) > 1
    if several and not out and format not in ("text", "json"):
        raise InputError(f"Each {format} file holds one tree; name a folder for them with --out.")
    if out and out.is_file():
        raise InputError(f"{out} is a file; --out names a folder.")
    targets = {path: out / f"{path.stem}{suffix_of(format)}" for path in paths} if out else {}
    collisions = _collisions(targets)
    failed = False
    for path in paths:
        if path in collisions:
            continue
        try:
            with _warnings_on_stderr():
                content = format_tree(tree_of(path), format)
            if out:
                _save(targets[path], content)
            elif several and format == "text":
                print(f"{typer.format_filename(path)}\n{content}")
            else:
                print(content, end="")
        except (InputError, OSError, UnicodeError) as error:
            if isinstance(error, OSError) and error.errno in _FATAL_ERRNOS:
                raise
            print(f"Error: {_describe(path, error)}", file=sys.stderr)
            failed = True
    if collisions:
        raise InputError("\n".join(dict.fromkeys(collisions.values())))
    raise typer.Exit(failed)


def _save(target: Path, content: str) -> None:
    try:
        write_text(target, content)
    except OSError as error:  # it names the temporary file, which means nothing to the user
        raise OSError(error.errno, f"cannot save {target} ({error.strerror})") from None


def _describe(path: Path, error: Exception) -> str:
    message = f"{error.strerror}." if isinstance(error, OSError) and error.strerror else str(error)
    return message if message.startswith(str(path)) else f"{path}: {message}"


@contextmanager
def _warnings_on_stderr() -> Iterator[None]:
    """Once each, whatever else has been set up to show them."""
    logger, handler = logging.getLogger("rst_coherence.trees"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("Warning: %(message)s"))
    logger.addHandler(handler)
    logger.propagate = False
    try:
        yield
    finally:
        logger.propagate = True
        logger.removeHandler(handler)


def _collisions(targets: Mapping[Path, Path]) -> dict[Path, str]:
    """The inputs that cannot be saved without overwriting something, each with the reason."""
    # Path.resolve would raise on a link that loops.
    inputs = {os.path.realpath(path) for path in targets}
    taken: dict[str, Path] = {}
    reasons = {}
    for path, target in targets.items():
        other = taken.setdefault(target.name.casefold(), path)
        if os.path.realpath(target) in inputs:
            reasons[path] = f"{target} is an input, and would be overwritten; choose another --out."
        elif other != path:
            reason = f"{other} and {path} would both be saved as {target}; rename one."
            reasons[path] = reasons[other] = reason
    return reasons
