"""The vectors stage, which is one step."""

from prefect import flow

from flows.runtime.stage import reported, show, stage_settings
from pipeline import vectors as stage
from pipeline.paths import Paths


@flow
@reported
def vectors() -> None:
    """Look up the corpus's word vectors."""
    show(stage.vectors(stage_settings(), Paths()))
