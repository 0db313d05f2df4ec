"""The train stage: batches of one variant's seeds, on as many workers as there are."""

from prefect import State, flow, task

from flows.runtime.batches import Batch, batches_of, lost_its_worker, task_runner
from flows.runtime.stage import reported, show, stage_settings
from pipeline.paths import Paths
from pipeline.train import TrainStage


@task(task_run_name="{batch}", retries=2, retry_condition_fn=lost_its_worker)
def measure_documents(batch: Batch) -> State:
    """Slow work that no seed changes, such as a language model's pass. Few variants have any."""
    return batch.run()


@task(task_run_name="{batch}", retries=2, retry_condition_fn=lost_its_worker)
def train_seeds(batch: Batch) -> State:
    return batch.run()


@flow(task_runner=task_runner())
@reported
def train(variant: str) -> None:
    """Train one variant under every seed."""
    stage = TrainStage(stage_settings(), Paths(), variant)
    with batches_of(stage.documents_to_measure()) as batches:
        measure_documents.map(batches).result()
    with batches_of(stage.seeds_to_train()) as batches:
        train_seeds.map(batches).result()
    show(stage.write_predictions())
