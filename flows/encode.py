"""The encode stage: batches of documents, on as many workers as there are."""

from prefect import State, flow, task

from flows.runtime.batches import Batch, batches_of, lost_its_worker, task_runner
from flows.runtime.stage import reported, show, stage_settings
from pipeline.encode import EncodeStage
from pipeline.paths import Paths


@task(task_run_name="{batch}", retries=2, retry_condition_fn=lost_its_worker)
def encode_documents(batch: Batch) -> State:
    return batch.run()


@flow(task_runner=task_runner())
@reported
def encode() -> None:
    """Encode documents with the frozen encoder."""
    stage = EncodeStage(stage_settings(), Paths())
    with batches_of(stage.documents_to_encode()) as batches:
        encode_documents.map(batches).result()
    show(stage.write_encodings())
