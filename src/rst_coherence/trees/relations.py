"""Relation names from GUM, the RST-DT and classic RST, mapped to CODRA's 18 classes.

GUM's mapping follows Liu and Zeldes (2023), and the RST-DT's follows Carlson and Marcu (2001).
"""

import re
from collections.abc import Mapping

from rst_coherence.trees.tree import RELATIONS, TreeError

_FINE_NAMES = {
    "Attribution": "attribution-positive attribution-negative",
    "Background": "circumstance context context-background context-circumstance",
    "Cause": "result consequence effect cause-result cause-effect causal causal-cause "
    "causal-result volitional-cause volitional-result nonvolitional-cause nonvolitional-result",
    "Comparison": "preference analogy proportion",
    "Condition": "hypothetical contingency otherwise unless unconditional contingency-condition",
    "Contrast": "concession antithesis adversative adversative-antithesis adversative-concession "
    "adversative-contrast",
    "Elaboration": "example definition e-elaboration elaboration-additional elaboration-attribute "
    "elaboration-general-specific elaboration-part-whole elaboration-process-step "
    "elaboration-object-attribute elaboration-set-member purpose-attribute",
    "Enablement": "purpose purpose-goal",
    "Evaluation": "interpretation conclusion comment evaluation-comment "
    "interpretation-evaluation evaluation-interpretation",
    "Explanation": "evidence reason justify motivation explanation-argumentative "
    "explanation-evidence explanation-justify explanation-motivation",
    "Joint": "list disjunction conjunction joint-list joint-disjunction",
    "Manner-Means": "manner means mode mode-manner mode-means",
    "Same-Unit": "",
    "Summary": "restatement restatement-partial restatement-repetition",
    "Temporal": "sequence inverted-sequence temporal-before temporal-after temporal-same-time "
    "joint-sequence",
    "TextualOrganization": "textual-organisation preparation organization-heading "
    "organization-preparation organization organisation",
    "Topic-Change": "topic-shift topic-drift joint-other",
    "Topic-Comment": "problem-solution question-answer statement-response comment-topic "
    "rhetorical-question solutionhood question organization-phatic topic-question "
    "topic-solutionhood topic",
}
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
