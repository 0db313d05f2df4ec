"""The punctuation stage as a flow."""

from typing import Any

from prefect import flow

from flows.runtime.stage import run_stage
from pipeline import punctuation as stage


@flow
def punctuation() -> Any:
    """Repair punctuation."""
    return run_stage(stage.punctuation)
