"""The ingest stage as a flow."""

from typing import Any

from prefect import flow

from flows.runtime.stage import run_stage
from pipeline import ingest as stage


@flow
def ingest() -> Any:
    """Read and check the corpus."""
    return run_stage(stage.ingest)
