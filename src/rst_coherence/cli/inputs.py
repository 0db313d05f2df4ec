"""The files that a command was pointed at."""

import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rst_coherence.compute.devices import Device
from rst_coherence.errors import InputError
from rst_coherence.storage.files import MAX_TEXT_FILE_BYTES, decode, read_text
from rst_coherence.storage.template import workspace_root
from rst_coherence.text.reading import Reading

STDIN = Path("stdin")
Encoding = Annotated[str, typer.Option(help="The files' encoding, such as cp1252 or utf-16.")]


class ParagraphBreaks(StrEnum):
    blank_lines = "blank_lines"
    lines = "lines"


ParagraphOption = Annotated[ParagraphBreaks | None, typer.Option(help="What separates paragraphs.")]


class MarkupChoice(StrEnum):
    auto = "auto"
    none = "none"


MarkupOption = Annotated[
    MarkupChoice | None,
    typer.Option(help="auto reads only the prose of Markdown, tags and pages; none reads it all."),
]


class Devices(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"
    mps = "mps"


class Sizes(StrEnum):
    fast = "fast"
    accurate = "accurate"


DeviceOption = Annotated[
    Devices | None, typer.Option(help="Where networks run.", show_default="the workspace's, or cpu")
]
SizeOption = Annotated[Sizes, typer.Option(help="Which built-in parser.")]
TrustCode = Annotated[
    bool, typer.Option("--trust-code", help="Let a model run the class that it carries.")
]
Texts = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="FILE...", help="Files, folders of .txt files, or - for standard input."
    ),
]


def chosen_reading(paragraphs: ParagraphBreaks | None, markup: MarkupChoice | None) -> Reading:
    return Reading(paragraphs.value if paragraphs else None, markup.value if markup else None)


def chosen_device(option: Devices | None) -> Device:
    if option:
        return option.value
    if not (root := workspace_root()):
        return "cpu"
    from ruamel.yaml import YAML, YAMLError

    try:  # not through the settings, which take a second to load
        device: Device = YAML(typ="safe").load(read_text(root / "params.yaml"))["device"]
    except (YAMLError, KeyError, TypeError):
        return "cpu"
    return device


def expand(paths: Sequence[Path] | None, suffixes: Sequence[str] = (".txt",)) -> list[Path]:
    """Folders become their files, and `-` or no path at all becomes STDIN."""
    if not paths and sys.stdin.isatty():
        raise InputError("Name a file or a folder, or pipe a text in.")
    files = []
    for path in paths or [Path("-")]:
        if path.is_dir():
            found = [f for f in path.iterdir() if f.suffix.lower() in suffixes and f.name[0] != "."]
            if not found:
                raise InputError(f"{path} holds no {' or '.join(suffixes)} file.")
            files += sorted(found)
        else:
            files.append(STDIN if path == Path("-") else path)
    return files


def read_input(path: Path, encoding: str) -> str:
    if path is not STDIN:
        text = read_text(path, encoding, "--encoding")
    elif len(data := sys.stdin.buffer.read(MAX_TEXT_FILE_BYTES + 1)) > MAX_TEXT_FILE_BYTES:
        raise InputError(f"{path} is over {MAX_TEXT_FILE_BYTES // 2**20} MB; split it.")
    else:
        text = decode(data, path, encoding, "--encoding")
    return text
