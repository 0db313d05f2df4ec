"""The train stage as a flow."""

from typing import Any

from prefect import flow

from flows.runtime.fan_out import fan_out
from flows.runtime.stage import run_stage
from pipeline import train as stage


@flow
def train(variant: str) -> Any:
    """Train one variant under every seed."""
    return run_stage(stage.train, fan_out, variant)
