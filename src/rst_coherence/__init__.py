"""Rate how coherent texts are, and measure models of coherence against ratings.

The names in `__all__` are the public interface. They load on first use, so importing is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rst_coherence.version import __version__ as __version__

if TYPE_CHECKING:
    from rst_coherence.api.comparing import compare
    from rst_coherence.api.evaluating import evaluate
    from rst_coherence.corpus.document import Document
    from rst_coherence.errors import RstCoherenceError
    from rst_coherence.parsers.api import parse
    from rst_coherence.report.compared import SystemComparison
    from rst_coherence.report.measured import Evaluation
    from rst_coherence.scoring.score import Score
    from rst_coherence.scoring.scorer import Scorer
    from rst_coherence.trees.formats import format_tree, read_tree
    from rst_coherence.trees.tree import Edu, Node, Tree
    from rst_coherence.workspace.frames import load_study

__all__ = [
    "Document",
    "Edu",
    "Evaluation",
    "Node",
    "RstCoherenceError",
    "Score",
    "Scorer",
    "SystemComparison",
    "Tree",
    "compare",
    "evaluate",
    "format_tree",
    "load_study",
    "parse",
    "read_tree",
]

_MODULES = {
    "RstCoherenceError": "errors",
    "Document": "corpus.document",
    "load_study": "workspace.frames",
    "parse": "parsers.api",
    "Score": "scoring.score",
    "Scorer": "scoring.scorer",
    "compare": "api.comparing",
    "evaluate": "api.evaluating",
    "Evaluation": "report.measured",
    "SystemComparison": "report.compared",
    **dict.fromkeys(("format_tree", "read_tree"), "trees.formats"),
    **dict.fromkeys(("Edu", "Node", "Tree"), "trees.tree"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
