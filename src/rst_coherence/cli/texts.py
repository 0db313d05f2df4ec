"""Commands that read texts and trees."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rst_coherence.cli import options
from rst_coherence.cli.inputs import chosen_device, expand, read_input
from rst_coherence.cli.tree_output import FormatOption, Out, emit_trees, suffix_of
from rst_coherence.compute.devices import resolve_device
from rst_coherence.errors import InputError, printable
from rst_coherence.storage.template import workspace_root
from rst_coherence.text.reading import Reading

if TYPE_CHECKING:
    from rst_coherence.settings.schema import Settings
    from rst_coherence.trees.tree import Tree

Units = Literal["edus", "sentences"]
_LINE_PARAGRAPHS = (
    "single line breaks seem to separate paragraphs, but the text is read as one. If they do, pass "
    "--paragraphs lines."
)


def current_settings(preset: str | None = None, assignments: list[str] | None = None) -> "Settings":
    """The workspace's settings, or outside one the defaults."""
    from rst_coherence.settings.edit import edited_params
    from rst_coherence.settings.load import parse_yaml, validate
    from rst_coherence.storage.template import TEMPLATE_ROOT

    root = workspace_root()
    params = (root or TEMPLATE_ROOT) / "params.yaml"
    text = edited_params(params, preset or (None if root else "demo"), assignments or [], Path())
    return validate(parse_yaml(text, params), params)


def corpus(
    path: Annotated[Path, typer.Argument(help="A GCDC folder, or one table.")],
    preset: Annotated[str | None, typer.Option(help="Read it as this preset would.")] = None,
    assignments: options.Assignments = None,
) -> None:
    """Print a corpus as it is read, as JSON Lines."""
    from rst_coherence.corpus.read import read_corpus

    settings = current_settings(preset, assignments).corpus
    read = read_corpus(settings.model_copy(update={"path": path.as_posix()}))
    for warning in read.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    for entry in read.entries:
        known = [key for key in ("score", "group", "system") if getattr(entry, key) is not None]
        keys = "id", "domain", "split", "label", "text", *known
        print(json.dumps({key: getattr(entry, key) for key in keys}))


def fix(
    file: Annotated[Path, typer.Argument(help="A text file, or - for standard input.")],
    encoding: options.Encoding = "utf-8",
) -> None:
    """Print a text after punctuation repair."""
    from rst_coherence.text.punctuation import repair

    settings = current_settings().punctuation
    for path in expand([file]):
        print(repair(read_input(path, encoding), settings).text, end="")


def parse(
    files: options.Texts = None,
    format: FormatOption = "text",
    out: Out = None,
    edus: Annotated[bool, typer.Option("--edus", help="Each line is one EDU.")] = False,
    units: Annotated[Units, typer.Option(help="What the leaves are.")] = "edus",
    size: options.Size = "fast",
    paragraphs: options.Paragraphs = None,
    markup: options.Markup = None,
    device: options.Device = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Parse raw text into RST trees."""
    from rst_coherence.corpus.paragraphs import has_line_paragraphs
    from rst_coherence.parsers import api
    from rst_coherence.text.blocks import read_prose

    if edus and units == "sentences":
        raise InputError("--edus gives the leaves, so it cannot go with --units sentences.")

    where = chosen_device(device)
    resolve_device(where)  # an absent one is one error, not one for each file

    reading = Reading(paragraphs, markup)

    def tree_of(path: Path) -> "Tree":
        text = read_input(path, encoding)
        if edus:
            return api.parse(text.split("\n"), size=size, device=where)
        tree = api.parse_prose(text, reading, units, size, where)
        warnings = list(read_prose(text, reading).warnings)
        if not paragraphs and has_line_paragraphs(text):
            warnings.append(_LINE_PARAGRAPHS)
        for warning in warnings:
            print(printable(f"Warning: {path}: {warning}"), file=sys.stderr)
        # Only JSON keeps offsets, and there the leaves add up to the text.
        return api.covering(tree, text) if format == "json" else tree

    def is_output(path: Path) -> bool:
        is_in_out = out is not None and out.resolve() == path.parent.resolve()
        return is_in_out and path.suffix == suffix_of(format)

    emit_trees(expand(files, is_output=is_output), tree_of, format, out)


def convert(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tree files or folders.")],
    format: FormatOption = "text",
    out: Out = None,
    relation: Annotated[
        list[str] | None, typer.Option(metavar="NAME=CLASS", help="Map a relation. Repeatable.")
    ] = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Draw or convert .dis, .rs3, .rs4, .rsd, .tree (Feng-Hirst) or .json trees."""
    from rst_coherence.trees.formats import TREE_SUFFIXES, read_tree

    if not all("=" in pair for pair in relation or []):
        raise InputError("Write --relation NAME=CLASS, as in --relation aside=Elaboration.")
    relations = dict(pair.rsplit("=", 1) for pair in relation or [])

    def tree_of(path: Path) -> "Tree":
        if path.is_fifo() and path not in files:  # reading it would wait for ever
            raise InputError(f"{path} is a pipe, not a file.")
        return read_tree(path, relations, encoding)

    emit_trees(expand(files, TREE_SUFFIXES), tree_of, format, out)
