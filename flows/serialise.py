"""The serialise stage, which is one step."""

from prefect import flow

from flows.runtime.stage import reported, show, stage_settings
from pipeline import serialise as stage
from pipeline.paths import Paths


@flow
@reported
def serialise() -> None:
    """Store validated trees with their words."""
    show(stage.serialise(stage_settings(), Paths()))
