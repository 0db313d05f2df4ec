"""The files that a command was pointed at."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from rst_coherence.compute.devices import Device
from rst_coherence.errors import InputError, printable
from rst_coherence.storage.files import MAX_TEXT_FILE_BYTES, decode, read_text
from rst_coherence.storage.template import workspace_root
from rst_coherence.text.formats.choose import TEXT_SUFFIXES, read_text_file, require_text

_NAMES_SHOWN = 5
STDIN = Path("stdin")


def chosen_device(option: Device | None) -> Device:
    if option or not (root := workspace_root()):
        return option or "cpu"
    from ruamel.yaml import YAML, YAMLError

    try:  # not through the settings, which take a second to load
        device: Device = YAML(typ="safe").load(read_text(root / "params.yaml"))["device"]
    except (YAMLError, KeyError, TypeError):
        return "cpu"
    return device


def expand(
    paths: Sequence[Path] | None,
    suffixes: Sequence[str] = TEXT_SUFFIXES,
    is_output: Callable[[Path], bool] = lambda path: False,
) -> list[Path]:
    """Folders become their files, and `-` or no path at all becomes STDIN."""
    if not paths and sys.stdin.isatty():
        raise InputError("Name a file or a folder, or pipe a text in.")
    files, barren = [], []
    for path in paths or [Path("-")]:
        if not path.is_dir():
            files.append(STDIN if path == Path("-") else path)
        elif found := _folder_files(path, suffixes, is_output):
            files += [file for file in found if file not in (paths or ())]
        else:
            barren.append(printable(f"{path} holds no {' or '.join(suffixes)} file."))
    if not files:
        raise InputError("\n".join(barren))
    for message in barren:
        print(f"Warning: {message}", file=sys.stderr)
    return files


def _folder_files(
    folder: Path, suffixes: Sequence[str], is_output: Callable[[Path], bool]
) -> list[Path]:
    found, passed = [], []
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):  # hidden, or Word's lock on an open file
            continue
        if path.is_dir():
            passed.append(f"{path.name}/")
        elif path.suffix.lower() in suffixes and not path.is_fifo() and not is_output(path):
            found.append(path)
        else:
            passed.append(path.name)
    if passed:
        kind = "item" if any(name.endswith("/") for name in passed) else "file"
        note_passed_over(f"{counted(len(passed), kind)} in {folder}", passed)
    return found


def note_passed_over(what: str, names: Sequence[str]) -> None:
    shown = ", ".join(names[:_NAMES_SHOWN]) + ", ..." * (len(names) > _NAMES_SHOWN)
    print(printable(f"Note: passed over {what}: {shown}"), file=sys.stderr)


def read_input(path: Path, encoding: str, warn: Callable[[str], None] | None = None) -> str:
    def show(warning: str) -> None:
        print(printable(f"Warning: {path}: {warning}"), file=sys.stderr)

    if path is not STDIN:
        return read_text_file(path, encoding, warn or show)
    if len(data := sys.stdin.buffer.read(MAX_TEXT_FILE_BYTES + 1)) > MAX_TEXT_FILE_BYTES:
        raise InputError(f"{path} is over {MAX_TEXT_FILE_BYTES // 2**20} MB; split it.")
    require_text(path, data)
    return decode(data, path, encoding, "--encoding")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
