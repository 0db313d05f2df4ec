"""Saying where in a file a fault lies."""

from rst_coherence.trees.tree import TreeError


def located(error: TreeError, text: str, position: int) -> TreeError:
    """The same error, with the line and column of `text[position]` in front."""
    line = text.count("\n", 0, position) + 1
    column = position - text.rfind("\n", 0, position)
    return type(error)(f"line {line}, column {column}: {error}")
