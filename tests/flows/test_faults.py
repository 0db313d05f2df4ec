"""Interruptions and clusters, on real processes."""

import os
import random
import shutil
import signal
import socket
from contextlib import ExitStack

import psutil
import pytest

from flows.runtime.cluster import ClusterPool
from pipeline.ingest import ingest
from pipeline.parse import parse
from pipeline.paths import Paths
from pipeline.punctuation import punctuation
from pipeline.train import train
from rst_coherence import RstCoherenceError
from rst_coherence.parsers.builtin.backend import BuiltinParser
from rst_coherence.parsers.interface import Request
from rst_coherence.parsers.job import ParseJob, parse_to_entries
from rst_coherence.parsers.settings import ParserSettings
from rst_coherence.settings.load import load_settings
from rst_coherence.workspace.create import create_workspace
from tests.flows.workspaces import (
    edit,
    make_workspace,
    prefect_ui,
    processes_in,
    sh,
    start,
    wait_for,
)
from tests.samples import in_this_process, prepare, prose, write_csv

TRAIN = "python -m flows train rst_t_ns_r"
SEEDS = 24


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A workspace that is ready to train, and the predictions of an undisturbed run."""
    folder = make_workspace(
        tmp_path_factory.mktemp("faults"),
        f"train.seeds={SEEDS}",
        "train.epochs=80",
        "compute.workers=2",
    )
    paths = Paths(folder)
    prepare(settings := load_settings(folder / "params.yaml"), paths)
    train(settings, paths, in_this_process, "rst_t_ns_r")
    with prefect_ui(folder) as listed:
        yield paths, paths.predictions("rst_t_ns_r").read_bytes(), listed


@pytest.fixture
def paths(study):
    shutil.rmtree(study[0].cache("seeds"), ignore_errors=True)
    study[0].predictions("rst_t_ns_r").unlink(missing_ok=True)
    return study[0]


def finished(paths, kind="seeds"):
    return len(list(paths.cache(kind).glob("*/[!.]*")))


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


def interrupt_then_kill(paths, command, kind):
    """Stops the stage twice, each time once it has finished some more work."""
    others, before = set(processes_in(paths.root)), finished(paths, kind)
    with start(paths.root, command) as process:
        wait_for(lambda: finished(paths, kind) > before)
        os.killpg(process.pid, signal.SIGINT)
        output = process.communicate(timeout=30)[0]
    assert process.returncode == 130 and "Stopped" in output and "Traceback" not in output, output
    with start(paths.root, command) as process:
        before = finished(paths, kind)
        wait_for(lambda: finished(paths, kind) > before)
        process.kill()
    wait_for(lambda: set(processes_in(paths.root)) <= others)


def settled_states(listed):
    def unfinished(kind):
        return any(run["state_type"] in ("RUNNING", "PENDING") for run in listed(kind))

    wait_for(lambda: not unfinished("flow_runs") and not unfinished("task_runs"))
    return sorted(run["state_type"] for run in listed("flow_runs"))


def test_training_after_ctrl_c_and_a_kill_gives_the_same_bytes(study, paths):
    interrupt_then_kill(paths, TRAIN, "seeds")
    assert (kept := finished(paths)) < SEEDS
    assert f"reused {kept}," in sh(paths.root, TRAIN)
    assert paths.predictions("rst_t_ns_r").read_bytes() == study[1]
    assert settled_states(study[2]) == ["COMPLETED", "CRASHED", "CRASHED"]


def test_parsing_likewise_beside_another_workspace_whose_server_is_up(study, tmp_path):
    rows = [[prose(random.Random(n)) * 3, n % 3 + 1] for n in range(120)]
    corpus = write_csv(tmp_path / "texts.csv", [["text", "label"], *rows])
    create_workspace(tmp_path / "second", "demo", [f"corpus.path={corpus}", "compute.workers=1"])
    paths, settings = Paths(tmp_path / "second"), load_settings(tmp_path / "second/params.yaml")
    ingest(settings, paths)
    punctuation(settings, paths)
    with prefect_ui(paths.root) as listed:  # the usual port is taken by now
        interrupt_then_kill(paths, "python -m flows parse", "parses")
        assert finished(paths, "parses") < len(rows)
        parse(settings, paths, in_this_process)
        assert settled_states(listed) == ["CRASHED", "CRASHED"]
    assert "parse" not in {run["name"] for run in study[2]("flow_runs")}
    resumed = paths.parses.read_bytes()
    shutil.rmtree(paths.cache("parses"))
    parse(settings, paths, in_this_process)
    assert paths.parses.read_bytes() == resumed


def test_a_second_run_in_one_workspace_is_refused_and_harms_nothing(study, paths):
    command = "dvc repro --single-item train@rst_t_ns_r"
    with start(paths.root, command) as first:
        wait_for(lambda: finished(paths))
        stage = psutil.Process(first.pid).children(recursive=True)
        for process in stage:
            process.suspend()  # so that it cannot finish first
        try:
            assert "is busy" in sh(paths.root, command, fails=True)
        finally:
            for process in stage:
                process.resume()
        assert first.wait(timeout=120) == 0
    assert paths.predictions("rst_t_ns_r").read_bytes() == study[1]


def test_an_unreachable_prefect_server_or_scheduler_is_named(paths):
    address = free_address()
    output = sh(paths.root, TRAIN, fails=True, PREFECT_API_URL=f"http://{address}/api")
    assert f"No Prefect server answers at http://{address}" in output
    with pytest.raises(RstCoherenceError, match="cannot be used"):
        ClusterPool(len, f"tcp://{address}")


def test_a_dask_cluster_that_loses_a_worker_gives_the_local_results(study, paths, tmp_path):
    address = free_address()
    with ExitStack() as stack:

        def daemon(name, command, **variables):
            (tmp_path / name).mkdir()
            process = stack.enter_context(
                start(
                    tmp_path / name,
                    f"{command} --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0",
                    **variables,
                )
            )
            stack.callback(process.kill)
            return process

        daemon("scheduler", f"dask scheduler --port {address.split(':')[1]}")
        worker = f"dask worker tcp://{address} --nthreads 1 --no-nanny"
        doomed, survivor = daemon("a", worker), daemon("b", worker)
        edit(paths.root / "params.yaml", "scheduler: null", f"scheduler: tcp://{address}")
        with start(paths.root, TRAIN) as process:
            wait_for(lambda: finished(paths) >= 3)
            doomed.kill()
            assert finished(paths) < SEEDS
            output = process.communicate(timeout=300)[0]
        assert process.returncode == 0, output
        assert paths.predictions("rst_t_ns_r").read_bytes() == study[1]

        requests, parser = [Request("If it rains, we stay. Nobody minds.")], BuiltinParser()
        pool = ClusterPool(ParseJob(ParserSettings(), parser.identity), f"tcp://{address}")
        assert pool.run(requests) == parse_to_entries(parser, requests)
        pool.close()

        edit(paths.root / "src/rst_coherence/evaluation/runs.py", "import numpy", "\nimport numpy")
        assert "other rst_coherence code" in sh(paths.root, TRAIN, fails=True)
        assert survivor.poll() is None
