"""The preflight stage, which is one step."""

from prefect import flow

from flows.runtime.stage import reported, show, stage_settings
from pipeline import preflight as stage
from pipeline.paths import Paths


@flow
@reported
def preflight() -> None:
    """Make sure of every outside input before any long work."""
    show(stage.preflight(stage_settings(), Paths()))
