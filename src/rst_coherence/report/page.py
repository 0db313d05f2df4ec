"""report.html: one file that needs no network."""

import base64
import platform
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path, PurePath
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rst_coherence.corpus.document import LABEL_NAMES, Document
from rst_coherence.report.summary import cautions
from rst_coherence.settings.schema import Settings
from rst_coherence.trees.svg import write_svg
from rst_coherence.trees.tree import Edu
from rst_coherence.version import __version__

_LIBRARIES = (
    "torch",
    "numba",
    "numpy",
    "scipy",
    "scikit-learn",
    "transformers",
    "nltk",
    "dvc",
    "prefect",
)
_MAX_DRAWN_EDUS = 300


def render_page(study: Mapping[str, Any], settings: Settings, **parts: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.filters["drawn"] = lambda document: _draw(document, settings.report.show_text)
    return environment.get_template("page.html").render(
        study=study,
        settings=settings,
        cautions=cautions(study),
        class_names=LABEL_NAMES,
        provenance=_provenance(study, settings),
        **parts,
    )


def _draw(document: Document, show_text: bool) -> str:
    tree = document.tree
    if len(tree.edus) > _MAX_DRAWN_EDUS:
        return f"<p>With {len(tree.edus):,} EDUs, this tree is too large to draw here.</p>"
    if not show_text:
        tree = replace(tree, edus=tuple(Edu(f"{len(e.text.split())} words") for e in tree.edus))
    return write_svg(tree)


def _provenance(study: Mapping[str, Any], settings: Settings) -> dict[str, dict[str, str]]:
    versions = {"rst-coherence": __version__, "python": platform.python_version()}
    values = _flatten(settings.model_dump(exclude={"compute", "export", "variants", "version"}))
    for key in values:
        # A report is passed around, and a path would tell of its author's machine.
        if key.endswith((".path", ".yelp_reviews")):
            values[key] = PurePath(values[key]).name
    for name, row in settings.variants.items():
        chosen = row.model_dump(exclude_defaults=True)
        values[f"variants.{name}"] = ", ".join(f"{key}: {value}" for key, value in chosen.items())
    return {
        "Inputs and their hashes": _flatten(study["inputs"]),
        "Versions": versions | {name: version(name) for name in _LIBRARIES},
        "Settings": values,
    }


def _flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat |= _flatten(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = str(value)
    return flat
