"""The preflight stage as a flow."""

from typing import Any

from prefect import flow

from flows.runtime.stage import run_stage
from pipeline import preflight as stage


@flow
def preflight() -> Any:
    """Make sure of every outside input before any long work."""
    return run_stage(stage.preflight)
