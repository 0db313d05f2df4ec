"""Fitting a text to CODRA's limits, and judging what comes back."""

import re

from anyascii import anyascii

from rst_coherence.parsers.interface import Failure
from rst_coherence.trees.dis import read_dis
from rst_coherence.trees.tree import Tree, TreeError

# A token of 100 characters crashes the boundary-feature program.
_LONG_TOKEN = re.compile(r"\S{80}(?=\S)")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f]")
_EXIT_REASONS = {
    10: "segmenter crashed",
    11: "parser crashed",
    12: "empty tree",
    13: "out of memory",
}


def prepare(text: str) -> str:
    """ASCII (other bytes become `?`), with no overlong token and none of CODRA's own marker."""
    plain = anyascii("".join(c if c.isascii() or c.isalnum() else _symbol(c) for c in text))
    plain = _CONTROL.sub(" ", plain).replace("EDU_BREAK", "EDU BREAK")
    return _LONG_TOKEN.sub(r"\g<0> ", plain).strip() + "\n"


def _symbol(character: str) -> str:
    """A dash or quote in ASCII, but an emoji not spelled out: that would add words."""
    plain = anyascii(character)
    return " " if any(map(str.isalnum, plain)) else plain


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def is_own_failure(exit_code: int) -> bool:
    return exit_code == 0 or exit_code in _EXIT_REASONS


def judge(prepared: str, exit_code: int, output: str, errors: str) -> Tree | Failure:
    if exit_code:
        # CODRA's checks wait for a key, and get end-of-file instead.
        check_failed = "EOFError" in errors and exit_code != 13
        reason = _EXIT_REASONS[exit_code]
        return Failure(
            reason.replace("crashed", "check failed") if check_failed else reason, errors[-500:]
        )
    try:
        tree = read_dis(output)
    except TreeError as error:
        return Failure("unreadable tree", str(error))
    if letters("".join(edu.text for edu in tree.edus)) != letters(prepared):
        return Failure("the tree is of another text")
    return tree
