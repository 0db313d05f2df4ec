"""The encode stage as a flow."""

from typing import Any

from prefect import flow

from flows.runtime.fan_out import fan_out
from flows.runtime.stage import run_stage
from pipeline import encode as stage


@flow
def encode() -> Any:
    """Encode documents with the frozen encoder."""
    return run_stage(stage.encode, fan_out)
