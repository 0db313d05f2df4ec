"""The ingest stage, which is one step."""

from prefect import flow

from flows.runtime.stage import reported, show, stage_settings
from pipeline import ingest as stage
from pipeline.paths import Paths


@flow
@reported
def ingest() -> None:
    """Read and check the corpus."""
    show(stage.ingest(stage_settings(), Paths()))
