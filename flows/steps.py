"""The stages that are one step each, with nothing to fan out or retry."""

from pkgutil import resolve_name
from typing import Any

from prefect import Flow, flow

from flows.runtime.stage import reported, show, stage_settings
from pipeline.paths import Paths

STEPS = {
    "preflight": "Make sure of every outside input before any long work.",
    "ingest": "Read and check the corpus.",
    "punctuation": "Repair punctuation.",
    "serialise": "Store validated trees with their words.",
    "vectors": "Look up the corpus's word vectors.",
    "aggregate": "Compute metrics, intervals and comparisons.",
}


def step_flow(name: str) -> Flow[..., Any]:
    """Its work is found by name, so that an edit to one step does not rerun the others."""

    @flow(name=name, description=STEPS[name])
    @reported
    def step() -> None:
        show(resolve_name(f"pipeline.{name}:{name}")(stage_settings(), Paths()))

    return step
