"""Relation names from GUM, the RST-DT and classic RST, mapped to CODRA's 18 classes.

GUM's mapping follows Liu and Zeldes (2023), and the RST-DT's follows Carlson and Marcu (2001).
"""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from rst_coherence.trees.tree import RELATIONS, TreeError

_FINE_NAMES = tomllib.loads(Path(__file__).with_name("relations.toml").read_text("utf-8"))
ALWAYS_MULTINUCLEAR = ("Joint", "Same-Unit")
# Marks for embedded units, nuclearity (RST-DT, PCC, parsers) and relation type (rstWeb).
_SUFFIXES = re.compile(r"(?:[-_](?:e|n|s|r|m|mn|nn|ns|sn)){1,3}$", re.IGNORECASE)


class UnknownRelationError(TreeError):
    """The file is sound, and the user can say what the name means."""


def _fold(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name


_CLASSES = {_fold(n): name for name, fine in _FINE_NAMES.items() for n in (name, *fine.split())}


def is_span(name: str) -> bool:
    return _fold(name) == "span"


def relation_class(name: str, extra: Mapping[str, str] | None = None) -> str:
    """`extra` is the user's own mapping, which comes first."""
    own = {_fold(source): target for source, target in (extra or {}).items()}
    for key in (_fold(name), _fold(_SUFFIXES.sub("", name))):
        if found := _CLASSES.get(_fold(own.get(key, key))):
            return found
    raise UnknownRelationError(
        f"unknown relation {name[:60]!r}. Map it with `--relation {name[:60]}=CLASS`, or "
        f"in params.yaml with parser.files.relations: {{{name[:60]}: CLASS}}. "
        f"The classes are {', '.join(RELATIONS)}."
    )
