"""The parse stage as a flow."""

from typing import Any

from prefect import flow

from flows.runtime.fan_out import fan_out
from flows.runtime.stage import run_stage
from pipeline import parse as stage


@flow
def parse() -> Any:
    """Parse each document into an RST tree."""
    return run_stage(stage.parse, fan_out)
