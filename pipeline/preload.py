"""What a stage's workers can import while the stage itself is still starting."""

from rst_coherence.settings.schema import Settings


def worker_preparations(
    settings: Settings, stage: str, *arguments: str
) -> tuple[int | None, list[str]]:
    """The units of work, if known, and each `module` to import or `module:function` to call."""
    units, modules = None, []
    if stage == "preflight":  # it mostly waits for the server; what is compiled by then is kept
        units, modules = 1, ["models.paper.engine.warm_up:compile_kernels"]
    elif stage == "parse" and settings.parser.backend == "builtin":
        modules = ["parsers.builtin.model"]
    elif stage == "encode":
        modules = ["features.frozen", "features.encodings.encoder"]
    elif stage == "train" and arguments and arguments[0] in settings.variants:
        variant = settings.variant(arguments[0])
        units, modules = variant.train.seeds, [f"models.{variant.family}.learner"]
        if variant.family == "paper" and variant.train.engine == "compiled":
            modules.append("models.paper.engine.trainer")
    return units, [f"rst_coherence.{name}" for name in modules]
