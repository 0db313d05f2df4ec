"""The aggregate stage as a flow."""

from typing import Any

from prefect import flow

from flows.runtime.stage import run_stage
from pipeline import aggregate as stage


@flow
def aggregate() -> Any:
    """Compute metrics, intervals and comparisons."""
    return run_stage(stage.aggregate)
