"""The parse stage: batches of documents, on as many workers or containers as there are."""

from contextlib import closing

from prefect import State, flow, task

from flows.runtime.batches import Batch, batches_of, lost_its_worker, task_runner
from flows.runtime.stage import reported, show, stage_settings
from pipeline.parse import ParseStage
from pipeline.paths import Paths


@task(task_run_name="{batch}", retries=2, retry_delay_seconds=1, retry_condition_fn=lost_its_worker)
def parse_documents(batch: Batch) -> State:
    """If its container or worker dies, a retry goes on from the same document in a new one."""
    return batch.run()


@flow(task_runner=task_runner())
@reported
def parse() -> None:
    """Parse each document into an RST tree."""
    with closing(ParseStage(stage_settings(), Paths())) as stage:
        with batches_of(stage.documents_to_parse()) as batches:
            parse_documents.map(batches).result()
        show(stage.write_trees())
