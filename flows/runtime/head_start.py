"""Starting a stage's workers before its flow does, while the other cores are idle."""

# A stage and its workers each take seconds to start. A pool that began with the work would spend
# one after the other.

from pipeline.preload import worker_preparations
from rst_coherence.compute.workers import pool_size, start_early
from rst_coherence.settings.schema import Settings


def give_head_start(settings: Settings, stage: str, *arguments: str) -> None:
    if settings.compute.scheduler:
        return
    units, preparations = worker_preparations(settings, stage, *arguments)
    if preparations:
        start_early(pool_size(settings.compute.workers, units), preparations)
