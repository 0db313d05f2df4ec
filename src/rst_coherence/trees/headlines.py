"""Joining on a headline that annotators left outside the tree."""

import logging
from collections.abc import Mapping, Sequence

from rst_coherence.trees.tree import Node, TreeError

_MAX_HEADLINES = 3  # a title, a subtitle and a byline; more is an unfinished annotation
_MAX_NAMED = 20
_RELATION = "TextualOrganization"

logger = logging.getLogger(__name__)


def join_headlines(tops: Mapping[str, tuple[int, int]], source: str) -> list[Node]:
    """The nodes that make one tree of the parts that have no parent, given as id: (start, end)."""
    ids = sorted(tops, key=tops.__getitem__)
    *headlines, body = ids
    if not headlines:
        return []
    body_start, body_end = tops[body]
    are_single_units = all(tops[name] == (i, i + 1) for i, name in enumerate(headlines))
    if not are_single_units or len(headlines) > _MAX_HEADLINES or body_end - body_start == 1:
        raise TreeError(
            f"{len(ids)} parts are not attached to each other ({_named(ids)}); "
            "join them in one tree."
        )
    logger.warning(
        "%s: the unattached headline (%s) was joined on as a %s satellite.",
        source,
        _named(headlines),
        _RELATION,
    )
    return [Node(i, i + 1, body_end, "SN", _RELATION) for i in range(body_start)]


def _named(ids: Sequence[str]) -> str:
    if len(ids) == 1:
        return f"id {ids[0]}"
    more = f" and {len(ids) - _MAX_NAMED} more" if len(ids) > _MAX_NAMED else ""
    return f"ids {', '.join(ids[:_MAX_NAMED])}{more}"
