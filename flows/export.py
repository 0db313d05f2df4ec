"""The export stage as a flow."""

from typing import Any

from prefect import flow

from flows.runtime.fan_out import fan_out
from flows.runtime.stage import run_stage
from pipeline import export as stage


@flow
def export() -> Any:
    """Save a calibrated model for scoring."""
    return run_stage(stage.export, fan_out)
