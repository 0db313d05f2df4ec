"""The aggregate stage, which is one step."""

from prefect import flow

from flows.runtime.stage import reported, show, stage_settings
from pipeline import aggregate as stage
from pipeline.paths import Paths


@flow
@reported
def aggregate() -> None:
    """Compute metrics, intervals and comparisons."""
    show(stage.aggregate(stage_settings(), Paths()))
