"""What a params.yaml of an earlier version means, where a later version's default differs."""

from typing import Any

from rst_coherence.text.settings import ADDED_IN_VERSION_2

VERSION = 3
# By the version that changed them. A study keeps these until its owner asks for the newer ones.
_EARLIER_DEFAULTS: dict[int, dict[str, Any]] = {
    2: {
        "corpus.demo.faults": "order",
        "corpus.table.draw": "stratified",
        "encoder.precision": "float32",
        "parser.sentences": "punkt",
        **{f"punctuation.{name}": False for name in ADDED_IN_VERSION_2},
    },
    3: {"corpus.markup": "none"},
}


def kept_from(version: int) -> dict[str, Any]:
    changes = (defaults for later, defaults in _EARLIER_DEFAULTS.items() if later > version)
    return {key: value for defaults in changes for key, value in defaults.items()}


def with_its_versions_defaults(params: dict[str, Any]) -> dict[str, Any]:
    version = params.get("version", 1)
    for key, value in kept_from(version if isinstance(version, int) else VERSION).items():
        params = _with_default(params, key.split("."), value)
    return params


def _with_default(section: Any, path: list[str], value: Any) -> Any:
    if not isinstance(section, dict):  # validation will say so
        return section
    name, *rest = path
    if rest:
        return section | {name: _with_default(section.get(name, {}), rest, value)}
    return {name: value} | section
