"""The vectors stage as a flow."""

from typing import Any

from prefect import flow

from flows.runtime.stage import run_stage
from pipeline import vectors as stage


@flow
def vectors() -> Any:
    """Look up the corpus's word vectors."""
    return run_stage(stage.vectors)
