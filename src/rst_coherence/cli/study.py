"""Commands that make and look after a workspace."""

import re
import sys
import time
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from rst_coherence.cli import options
from rst_coherence.compute.devices import kernel_fault
from rst_coherence.errors import InputError
from rst_coherence.storage.cache import CACHE_FOLDER
from rst_coherence.storage.template import workspace_root

Cached = Literal["parses", "encodings", "measures", "seeds", "scores"]
_CACHE_ENTRY = re.compile(r"[0-9a-f]{64}|\.[0-9a-f]{32}\.tmp")  # whole, or left half written
_PRESETS = "demo, gcdc, ellipse or ratings."


def require_workspace() -> Path:
    if root := workspace_root():
        return root
    raise InputError(
        "This is not a workspace. Go to one, or make one with `rst-coherence init DIR`."
    )


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    preset: Annotated[str, typer.Option(help=_PRESETS)] = "demo",
    assignments: options.Assignments = None,
) -> None:
    """Make a workspace: a self-contained study."""
    from rst_coherence.workspace.create import create_workspace

    create_workspace(folder, preset, assignments or [])
    print(f"Made {folder} with the {preset} preset. In it, run `dvc repro`.")


def use(
    preset: Annotated[str | None, typer.Argument(help=_PRESETS)] = None,
    assignments: options.Assignments = None,
) -> None:
    """Point params.yaml at a preset, or change settings."""
    from rst_coherence.settings.edit import edited_params
    from rst_coherence.storage.files import write_text

    if not (preset or assignments):
        raise InputError(f"Give --set KEY=VALUE, or a preset: {_PRESETS}")
    params = require_workspace() / "params.yaml"
    write_text(params, edited_params(params, preset, assignments or [], params.parent))
    _guard_inputs(params.parent)
    change = f"the {preset} preset" if preset else "those settings"
    print(f"params.yaml now has {change}. `rst-coherence doctor` says what it needs.")


def _guard_inputs(root: Path) -> None:
    from rst_coherence.settings.load import PARAMS, load_settings
    from rst_coherence.workspace.inputs import keep_inputs_out_of_git

    for warning in keep_inputs_out_of_git(load_settings(root / PARAMS), root):
        print(f"Warning: {warning}", file=sys.stderr)


def doctor() -> None:
    """Say what the settings still need."""
    from contextlib import chdir

    from rst_coherence.settings.load import load_settings
    from rst_coherence.workspace.requirements import unmet_requirements

    _guard_inputs(root := require_workspace())
    with chdir(root):
        faults = unmet_requirements(load_settings(), fetch_glove=False)
    faults["PyTorch"] = kernel_fault("cpu")  # a GPU's was run in choosing it
    for name, fault in faults.items():
        print(f"MISSING  {name}: {fault}" if fault else f"ok       {name}")
    raise typer.Exit(any(faults.values()))


def check() -> None:
    """Fail if dvc.lock is out of date."""
    from rst_coherence.workspace.check import stale_stages

    _guard_inputs(root := require_workspace())
    if causes := stale_stages(root):
        print(*causes, "dvc.lock is out of date. Run `dvc repro` and commit it.", sep="\n")
        raise typer.Exit(1)
    print("dvc.lock is up to date.")


def cache(
    prune: Annotated[
        float | None,
        typer.Option(metavar="DAYS", min=0, help="Delete what has not been used for this long."),
    ] = None,
    kind: Annotated[Cached | None, typer.Option(help="Only this kind.")] = None,
) -> None:
    """Show or prune cached scores and work."""
    from rst_coherence.scoring.cache import cache_folder

    kinds = get_args(Cached) if workspace_root() else ["scores"]
    for name in [kind] if kind else kinds:
        folder = cache_folder() if name == "scores" else require_workspace() / CACHE_FOLDER / name
        # A folder that the user chose for scores may hold other files too.
        entries = {p: p.stat() for p in folder.glob("??/*") if _CACHE_ENTRY.fullmatch(p.name)}
        cutoff = 0 if prune is None else time.time() - 86400 * prune
        old = [path for path, status in entries.items() if status.st_mtime < cutoff]
        for path in old:
            del entries[path]
            path.unlink()
        size = sum(status.st_size for status in entries.values()) / 2**20
        pruned = "" if prune is None else f"  ({len(old):,} pruned)"
        print(f"{name:<10}{len(entries):>8,} entries{size:>9,.1f} MB{pruned}")


def upgrade() -> None:
    """Merge in the installed package's code."""
    from rst_coherence.workspace.upgrade import upgrade_workspace

    print(*upgrade_workspace(require_workspace()), sep="\n")
