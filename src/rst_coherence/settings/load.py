"""Reading params.yaml, with errors that name the key and suggest the right one."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML, YAMLError

from rst_coherence.errors import SettingsError
from rst_coherence.models.family import families
from rst_coherence.models.variants import VariantEntry
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import read_text

PARAMS = Path("params.yaml")


def load_settings(path: Path = PARAMS) -> Settings:
    return validate(read_params(path), path)


def read_params(path: Path) -> Any:
    """The file's values with their comments, read as DVC reads them (YAML 1.2)."""
    if not path.exists():
        raise SettingsError(
            f"There is no {path}. Go to a workspace, or make one with `rst-coherence init DIR`."
        )
    params = parse_yaml(read_text(path), path)
    if not isinstance(params, Mapping):
        raise SettingsError(f"{path} holds no settings; restore it with `git restore {path}`.")
    return params


def parse_yaml(text: str, source: object) -> Any:
    try:
        return YAML().load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}, line {mark.line + 1}" if mark else source
        raise SettingsError(
            f"{place}: not valid YAML ({getattr(error, 'problem', error)}). Indent with spaces, "
            "give each key once, and put 'single quotes' around paths."
        ) from None


def validate(params: Any, source: object) -> Settings:
    try:
        return Settings.model_validate(plain(params))
    except ValidationError as failure:
        lines = [f"{source}: {_explain(error)}" for error in failure.errors()]
        raise SettingsError("\n".join(lines)) from None


def plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    # The YAML reader has subclasses of its own, which remember how a value was typed.
    for kind in (bool, int, float, str):
        if isinstance(value, kind):
            return kind(value)
    return value


def _explain(error: Mapping[str, Any]) -> str:
    location = [str(part) for part in error["loc"]]
    key, value = ".".join(location), error["input"]
    if error["type"] == "extra_forbidden":
        return f"unknown setting {key}. {_suggestion(location)}"
    message = error["msg"].removeprefix("Value error, ")
    if isinstance(value, Mapping):
        return f"{key}: {message}." if key else f"{message}."
    decimal_comma = isinstance(value, str) and "," in value and "number" in message
    hint = " Write numbers with a decimal point and no commas." if decimal_comma else ""
    return f"{key} is {value!r}. {message}.{hint}"


def _suggestion(location: Sequence[str]) -> str:
    *parents, name = location
    section: Any = Settings
    for part in parents:
        is_section = isinstance(section, type) and issubclass(section, BaseModel)
        section = section.model_fields[part].annotation if is_section else get_args(section)[1]
    siblings = list(section.model_fields)
    if section is VariantEntry:
        siblings += [family.key for family in families().values() if family.key]
    for sibling in difflib.get_close_matches(name.lower(), siblings, 1):
        return f"Did you mean {'.'.join([*parents, sibling])}?"
    for elsewhere in _all_keys(Settings):
        if elsewhere.endswith(f".{name}"):
            return f"Did you mean {elsewhere}?"
    return f"The settings here are {', '.join(siblings)}."


def _all_keys(section: type[BaseModel]) -> Iterator[str]:
    for name, field in section.model_fields.items():
        yield name
        if isinstance(field.default, BaseModel):
            yield from (f"{name}.{key}" for key in _all_keys(type(field.default)))
