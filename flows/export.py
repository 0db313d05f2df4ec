"""The export stage: trial fits to calibrate on, then the fits that are saved."""

from prefect import flow

from flows.runtime.batches import batches_of, task_runner
from flows.runtime.stage import reported, show, stage_settings
from flows.train import measure_documents, train_seeds
from pipeline.export import ExportStage
from pipeline.paths import Paths


@flow(task_runner=task_runner())
@reported
def export() -> None:
    """Save a calibrated model for scoring."""
    stage = ExportStage(stage_settings(), Paths())
    with batches_of(stage.documents_to_measure()) as batches:
        measure_documents.map(batches).result()
    with batches_of(stage.trial_fits()) as batches:
        train_seeds.map(batches).result()
    with batches_of(stage.final_fits()) as batches:
        train_seeds.map(batches).result()
    show(stage.write_model())
