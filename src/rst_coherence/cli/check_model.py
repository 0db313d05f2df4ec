"""`rst-coherence check-model`."""

from pathlib import Path
from typing import Annotated

import typer

from rst_coherence.errors import InputError
from rst_coherence.storage.template import workspace_root


def check_model(
    target: Annotated[
        str, typer.Argument(metavar="CLASS", help="module:Class, or a variant's name.")
    ],
    options: Annotated[
        list[str] | None, typer.Option("--option", metavar="KEY=VALUE", help="Repeatable.")
    ] = None,
) -> None:
    """Try your own model's class on a few small documents."""
    from rst_coherence.compute.user_code import CLASS_NAME, UserCode
    from rst_coherence.models.custom.trial import try_class
    from rst_coherence.models.family import family_of
    from rst_coherence.models.settings import Variant
    from rst_coherence.settings.load import PARAMS, load_settings, parse_yaml, plain

    root, variant = workspace_root(), Variant(family="custom", source=target)
    if root and target in (settings := load_settings(root / PARAMS)).variants:
        variant = settings.variant(target)
    name = family_of(variant).user_class(variant) or ""
    if not CLASS_NAME.fullmatch(name) or not all("=" in pair for pair in options or []):
        raise InputError(
            "Name a class, as in my_models:Mine, or a variant that has a learner. Write each "
            "option as --option KEY=VALUE."
        )
    pairs = (pair.split("=", 1) for pair in options or [])
    given = {key: plain(parse_yaml(value, f"--option {key}")) for key, value in pairs}
    variant = variant.model_copy(update={"options": variant.options | given})
    results = []
    for claim, holds in try_class(variant, UserCode.find(name, target, root or Path())):
        print(f"{'ok' if holds else 'FAILED':<8}{claim}", flush=True)
        results.append(holds)
    raise typer.Exit(not all(results))
