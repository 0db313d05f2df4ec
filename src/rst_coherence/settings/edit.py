"""Applying a preset and KEY=VALUE assignments to params.yaml, keeping its comments."""

import io
import os
import re
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from ruamel.yaml import YAML

from rst_coherence.corpus.settings import DEMO_PATH
from rst_coherence.errors import SettingsError
from rst_coherence.settings.load import PARAMS, parse_yaml, plain, read_params, validate
from rst_coherence.settings.versions import VERSION, with_its_versions_defaults
from rst_coherence.storage.section import NO_PATH
from rst_coherence.storage.template import TEMPLATE_ROOT

_VARIANT_SETTING = re.compile(r"variants\.[^.]+\.")
_PRESETS = Path(__file__).with_name("presets.yaml")
_OTHER_PATH = re.compile(r"corpus\.others\.[^.]+\.path")
_PATH_KEYS = ("corpus.path", "corpus.gcdc.yelp_reviews", "parser.files.path", "vectors.path")


def edited_params(
    path: Path, preset: str | None, assignments: Sequence[str], workspace: Path
) -> str:
    """The new, validated text of the file. Typed paths are taken from the current folder."""
    presets = parse_yaml(_PRESETS.read_text("utf-8"), _PRESETS)
    if preset is not None and preset not in presets:
        raise SettingsError(f"There is no preset {preset!r}; choose from {', '.join(presets)}.")
    params = read_params(path)
    changes = [*{**presets["demo"], **presets[preset]}.items()] if preset else []
    # A preset does not bring back a variant that the user removed, only to change its settings.
    kept = tuple(f"variants.{name}." for name in params.get("variants") or ())
    changes = [c for c in changes if c[0].startswith(kept) or not _VARIANT_SETTING.match(c[0])]
    changes += [_assignment(text, workspace) for text in assignments]
    for key, value in changes:
        _assign(params, key, value)
    validate(params, "--set" if assignments else path)
    return dump_params(params)


def upgraded_params(before: str, merged: str) -> str:
    """`merged` keeps its comments, and gets the template's new keys and every value of `before`."""
    old, params = parse_yaml(before, PARAMS), parse_yaml(merged, PARAMS)
    if old.get("version", 1) < VERSION:  # the template's comments explain the new keys
        params = read_params(TEMPLATE_ROOT / PARAMS) if merged == before else params
        old = with_its_versions_defaults(plain(old))
    params["variants"] = parse_yaml(before, PARAMS)["variants"]
    for key, value in _leaves(validate(old, PARAMS), plain(old)):
        _assign(params, key, value)
    params["version"] = VERSION
    validate(params, PARAMS)
    return dump_params(params)


def _leaves(section: BaseModel, typed: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each setting's value as it was typed, or else its default."""
    for name, value in section:
        if isinstance(value, BaseModel):
            yield from _leaves(value, typed.get(name, {}), f"{prefix}{name}.")
        elif name != "variants":
            yield prefix + name, typed.get(name, value)


def dump_params(params: Any) -> str:
    yaml, stream = YAML(), io.StringIO()
    yaml.width = 4096
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    yaml.dump(params, stream)
    return stream.getvalue()


def _assignment(text: str, workspace: Path) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise SettingsError(f"--set {text}: write KEY=VALUE, as in train.seeds=10.")
    is_folder = key == "encoder.name" and value and Path(value).expanduser().is_dir()
    if key in _PATH_KEYS or is_folder or _OTHER_PATH.fullmatch(key):
        return key, _seen_from(workspace, value)
    if key.startswith("corpus.") and ".table.columns." in key and value != "null":
        return key, value
    return key, parse_yaml(value, f"--set {key}")


def _seen_from(workspace: Path, typed: str) -> str:
    if typed in (NO_PATH, DEMO_PATH, "", "null"):
        return DEMO_PATH if typed == DEMO_PATH else NO_PATH
    path = Path(typed).expanduser()
    if not path.is_absolute() and not path.exists() and path.parts[:1] == ("inputs",):
        return path.as_posix()  # to be put in the workspace later
    path = Path(os.path.abspath(path))  # noqa: PTH100 (links are the user's own to keep)
    with suppress(ValueError):
        path = path.relative_to(workspace.resolve())
    return path.as_posix()


def _assign(params: Any, key: str, value: Any) -> None:
    *parents, name = key.split(".")
    for parent in parents:
        params = params.setdefault(parent, {})
        if not isinstance(params, MutableMapping):
            raise SettingsError(f"--set {key}: {parent} is a single value, not a group.")
    if value is None and parents == ["variants"]:
        params.pop(name, None)
    elif name not in params or params[name] != value:
        params[name] = value
