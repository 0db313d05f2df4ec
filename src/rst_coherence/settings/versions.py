"""What a params.yaml of version 1 means, where a later version's default differs."""

from typing import Any

from rst_coherence.text.settings import ADDED_IN_VERSION_2

VERSION = 2
# A study keeps these until its owner asks for the newer ones.
KEPT_FROM_VERSION_1: dict[str, Any] = {
    "corpus.demo.faults": "order",
    "corpus.table.draw": "stratified",
    "encoder.precision": "float32",
    "parser.sentences": "punkt",
    **{f"punctuation.{name}": False for name in ADDED_IN_VERSION_2},
}


def with_version_1_defaults(params: dict[str, Any]) -> dict[str, Any]:
    for key, value in KEPT_FROM_VERSION_1.items():
        params = _with_default(params, key.split("."), value)
    return params


def _with_default(section: Any, path: list[str], value: Any) -> Any:
    if not isinstance(section, dict):  # validation will say so
        return section
    name, *rest = path
    if rest:
        return section | {name: _with_default(section.get(name, {}), rest, value)}
    return {name: value} | section
