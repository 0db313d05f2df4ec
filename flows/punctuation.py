"""The punctuation stage, which is one step."""

from prefect import flow

from flows.runtime.stage import reported, show, stage_settings
from pipeline import punctuation as stage
from pipeline.paths import Paths


@flow
@reported
def punctuation() -> None:
    """Repair punctuation."""
    show(stage.punctuation(stage_settings(), Paths()))
