"""The lists of words that the rules for reading a text consult."""

import tomllib
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_name("word_lists.toml").read_text("utf-8"))


def word_list(name: str) -> frozenset[str]:
    return frozenset(_LISTS[name].split())
