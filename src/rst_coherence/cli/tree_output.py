"""Printing trees, or saving one file each."""

import sys
from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rst_coherence.errors import InputError
from rst_coherence.storage.files import write_text

if TYPE_CHECKING:
    from rst_coherence.trees.tree import Tree


class Format(StrEnum):
    text = "text"
    dis = "dis"
    rs3 = "rs3"
    json = "json"
    svg = "svg"


Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Save <stem>.<format> files here.")]


def emit_trees(
    sources: Sequence[tuple[Path, "Callable[[], Tree]"]], format: Format, out: Path | None
) -> None:
    """One bad input is reported, and does not stop the rest."""
    from rst_coherence.trees.formats import format_tree

    paths = [path for path, _ in sources]
    if out:
        _refuse_collisions(paths, [out / f"{path.stem}.{format}" for path in paths])
    elif len(paths) > 1 and format not in (Format.text, Format.json):
        raise InputError(f"A {format} file holds one tree; name a folder for them with --out.")
    failed = False
    for path, make_tree in sources:
        try:
            content = format_tree(make_tree(), format)
        except InputError as error:
            place = "" if str(error).startswith(str(path)) else f"{path}: "
            print(f"Error: {place}{error}", file=sys.stderr)
            failed = True
            continue
        if out:
            write_text(out / f"{path.stem}.{format}", content)
        else:
            print(
                f"{path}\n{content}\n" if len(paths) > 1 and format == Format.text else content,
                end="",
            )
    raise typer.Exit(failed)


def _refuse_collisions(paths: Sequence[Path], targets: Sequence[Path]) -> None:
    inputs, taken = {path.resolve() for path in paths}, dict[str, Path]()
    for path, target in zip(paths, targets, strict=True):
        if target.resolve() in inputs:
            raise InputError(
                f"{target} is an input, and would be overwritten; choose another --out."
            )
        if (other := taken.setdefault(target.name.casefold(), path)) != path:
            raise InputError(f"{other} and {path} would both be saved as {target}; rename one.")
