"""What made a report: inputs, versions and settings."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

from rst_coherence.evaluation.results import Study
from rst_coherence.settings.schema import Settings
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


def provenance(study: Study, settings: Settings | None = None) -> dict[str, dict[str, str]]:
    versions = {"rst-coherence": __version__, "python": platform.python_version()}
    found = {
        "Inputs and their hashes": _flatten(study.inputs.model_dump(exclude_none=True)),
        "Versions": versions | {name: version(name) for name in _LIBRARIES},
    }
    if settings:
        values = _flatten(settings.model_dump(exclude={"compute", "export", "variants", "version"}))
        for key in values:
            # A report is passed around, and a path would tell of its author's machine.
            if key.endswith((".path", ".yelp_reviews")):
                values[key] = PurePath(values[key]).name
        for name, variant in settings.variants.items():
            chosen = variant.model_dump(exclude_defaults=True).items()
            values[f"variants.{name}"] = ", ".join(f"{key}: {value}" for key, value in chosen)
        found["Settings"] = values
    return found


def _flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat |= _flatten(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = str(value)
    return flat
