"""The serialise stage as a flow."""

from typing import Any

from prefect import flow

from flows.runtime.stage import run_stage
from pipeline import serialise as stage


@flow
def serialise() -> Any:
    """Store validated trees with their words."""
    return run_stage(stage.serialise)
