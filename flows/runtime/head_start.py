"""Starting a stage's workers before Prefect is imported, while the other cores are idle."""

from rst_coherence.compute.workers import pool_size, start_early
from rst_coherence.settings.schema import Settings


def give_head_start(settings: Settings, stage: str, *arguments: str) -> None:
    if settings.compute.scheduler:
        return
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
    if modules:
        names = [f"rst_coherence.{name}" for name in modules]
        start_early(pool_size(settings.compute.workers, units), names)
