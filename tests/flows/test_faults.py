"""Interruptions, parent runs, proxies and clusters, on real processes."""

import json
import os
import random
import re
import shutil
import signal
import socket
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

import psutil
import pytest

from flows.runtime.cluster import ClusterPool
from pipeline.code import code
from pipeline.ingest import ingest
from pipeline.inputs import inputs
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
TINY_FLOW = """
import os
import time
from pathlib import Path

from prefect import flow

from flows.runtime.fan_out import fan_out
from flows.runtime.stage import post_table, run_stage
from pipeline.fan_out import Work

def stage(settings, paths, what):
    if what == "waits":
        Path("pid").write_text(str(os.getpid()))
        Path("waiting").touch()
        time.sleep(600)
    if what == "tells":
        print("Told", os.environ.get("COLOUR"), os.getppid())
    if what == "works":
        fan_out(Work("units", list, range(5), print, already_done=2, chunk_size=4, threads=1))
        post_table([{"best": 1}], "on-parent", "Results", on_parent=True)
    return {}

@flow
def tiny(what):
    return run_stage(stage, what)
"""
# With `; exit`, a shell stays between DVC and the stage.
TINY_STAGES = """
stages:
  idles: {cmd: python -m flows tiny idles, wdir: ..}
  works: {cmd: python -m flows tiny works, wdir: ..}
  waits: {cmd: python -m flows tiny waits; exit, wdir: ..}
  tells:
    cmd:
      - python -m flows tiny tells
      - python -m flows tiny tells > told.txt
      - COLOUR=red python -m flows tiny tells | cat
    wdir: ..
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A workspace that is ready to train, and the predictions of an undisturbed run."""
    folder = make_workspace(
        tmp_path_factory.mktemp("faults"),
        f"train.seeds={SEEDS}",
        "train.epochs=80",
        "compute.workers=2",
    )
    (folder / "flows/tiny.py").write_text(TINY_FLOW)
    (folder / "tiny").mkdir()
    (folder / "tiny/dvc.yaml").write_text(TINY_STAGES)
    paths = Paths(folder)
    prepare(settings := load_settings(folder / "params.yaml"), paths)
    code(settings, paths)
    inputs(settings, paths)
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


def interrupt_then_kill(paths, command, kind, interruption):
    """Stops the stage twice, each time once it has finished some more work."""
    others, before = set(processes_in(paths.root)), finished(paths, kind)
    with start(paths.root, command) as process:
        wait_for(lambda: finished(paths, kind) > before)
        os.killpg(process.pid, interruption)
        output = process.communicate(timeout=30)[0]
    assert process.returncode == 128 + interruption, output
    assert "Stopped" in output and "Traceback" not in output and "Error" not in output, output
    with start(paths.root, command) as process:
        before = finished(paths, kind)
        wait_for(lambda: finished(paths, kind) > before)
        process.kill()
    wait_for(lambda: set(processes_in(paths.root)) <= others)


def settled_states(listed, name):
    def unfinished(kind):
        return any(run["state_type"] in ("RUNNING", "PENDING") for run in listed(kind))

    wait_for(lambda: not unfinished("flow_runs") and not unfinished("task_runs"))
    return sorted(run["state_type"] for run in listed("flow_runs") if run["name"] == name)


def test_training_after_ctrl_c_and_a_kill_gives_the_same_bytes(study, paths):
    interrupt_then_kill(paths, TRAIN, "seeds", signal.SIGINT)
    assert (kept := finished(paths)) < SEEDS
    assert f"reused {kept}," in sh(paths.root, TRAIN)
    assert paths.predictions("rst_t_ns_r").read_bytes() == study[1]
    assert settled_states(study[2], "train") == ["COMPLETED", "CRASHED", "CRASHED"]


def test_parsing_likewise_beside_another_workspace_whose_server_is_up(study, tmp_path):
    rows = [[prose(random.Random(n)) * 3, n % 3 + 1] for n in range(120)]
    corpus = write_csv(tmp_path / "texts.csv", [["text", "label"], *rows])
    create_workspace(tmp_path / "second", "demo", [f"corpus.path={corpus}", "compute.workers=1"])
    paths, settings = Paths(tmp_path / "second"), load_settings(tmp_path / "second/params.yaml")
    ingest(settings, paths)
    punctuation(settings, paths)
    with prefect_ui(paths.root) as listed:  # the usual port is taken by now
        interrupt_then_kill(paths, "python -m flows parse", "parses", signal.SIGTERM)
        assert finished(paths, "parses") < len(rows)
        parse(settings, paths, in_this_process)
        assert settled_states(listed, "parse") == ["CRASHED", "CRASHED"]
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


def ended_family(listed, output):
    """The parent run whose address was printed, and its stages' states."""
    (parent_id,) = re.findall(r"/flow-run/(\S+)", output)

    def ended():
        return [run for run in listed("flow_runs") if run["id"] == parent_id and run["end_time"]]

    (parent,) = wait_for(ended)
    tasks = {task["id"] for task in listed("task_runs") if task["flow_run_id"] == parent_id}
    stages = [run for run in listed("flow_runs") if run["parent_task_run_id"] in tasks]
    return parent, {run["name"].rpartition(":")[2]: run["state_type"] for run in stages}


@contextmanager
def mock_server(answer):
    """Yields its address and the requests that it got. `answer` gives each a status and JSON."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append(self.path)
            status, body = answer(self)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_GET = do_POST = do_CONNECT = respond

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", requests
        server.shutdown()


def test_plain_dvc_repro_gets_one_parent_and_reaches_it_past_any_proxy(study):
    paths, _, listed = study
    with mock_server(lambda _: (502, None)) as (proxy, requests):
        output = sh(
            paths.root,
            "dvc repro tiny/dvc.yaml:idles tiny/dvc.yaml:works",
            http_proxy=f"http://{proxy}",
            all_proxy=f"socks4://{proxy}",
            no_proxy="[::1]",
        )
        parent, stages = ended_family(listed, output)
        wait_for(lambda: {"units 3–6", "unit 7"} <= {run["name"] for run in listed("task_runs")})
    assert requests == []
    assert parent["state_type"] == "COMPLETED"
    assert stages == {"idles": "COMPLETED", "works": "COMPLETED"}
    commit = sh(paths.root, "git rev-parse --short HEAD").strip()
    assert re.fullmatch(rf"[\d-]+ [\d:]+ · gcdc · {commit}", parent["name"])
    assert [a["flow_run_id"] for a in listed("artifacts") if a["key"] == "on-parent"] == [
        parent["id"]
    ]


@pytest.mark.parametrize(("command", "code"), [("rst-coherence run", 143), ("dvc repro", -15)])
def test_sigterm_to_the_command_alone_stops_its_stage_and_ends_the_parent(study, command, code):
    paths, _, listed = study
    (paths.root / "waiting").unlink(missing_ok=True)
    with start(paths.root, f"{command} tiny/dvc.yaml:waits") as process:
        wait_for((paths.root / "waiting").exists)
        process.terminate()
        output = process.communicate(timeout=120)[0]  # until the stage has closed it too
    assert process.returncode == code and "Stopped" in output and "Traceback" not in output, output
    parent, stages = ended_family(listed, output)
    assert parent["state_type"] == "CRASHED" and stages == {"waits": "CRASHED"}


def test_stages_share_one_standby_but_keep_their_own_output_and_variables(study):
    root = study[0].root
    others = set(processes_in(root))
    first, third = re.findall(r"Told (\w+) (\d+)", sh(root, "dvc repro tiny/dvc.yaml:tells"))
    assert (root / "told.txt").read_text() == f"Told None {first[1]}\n"
    assert (first[0], third[0]) == ("None", "red") and third[1] != first[1]
    wait_for(lambda: set(processes_in(root)) <= others)
    assert not (root / ".rst-coherence/standby.socket").exists()


@pytest.mark.parametrize(("is_ctrl_c", "said"), [(True, "Stopped"), (False, "by signal 9")])
def test_a_forked_stage_that_is_interrupted_or_killed_fails_the_run(study, is_ctrl_c, said):
    paths, _, listed = study
    (paths.root / "waiting").unlink(missing_ok=True)
    with start(paths.root, "dvc repro tiny/dvc.yaml:waits") as process:
        wait_for((paths.root / "waiting").exists)
        if is_ctrl_c:
            os.killpg(process.pid, signal.SIGINT)
        else:
            os.kill(int((paths.root / "pid").read_text()), signal.SIGKILL)
        output = process.communicate(timeout=120)[0]
    assert process.returncode and output.count(said) == 1 and "Traceback" not in output, output
    assert ended_family(listed, output)[1] == {"waits": "CRASHED"}


def test_a_killed_run_is_looked_up_on_the_users_server_with_their_credentials(tmp_path):
    def answer(request):
        return (200, []) if request.headers["Authorization"] == "Basic bWU6cHc=" else (401, None)

    create_workspace(folder := tmp_path / "study", "demo", [])
    (note := folder / ".rst-coherence/prefect/leases/killed.run").parent.mkdir(parents=True)
    note.write_text(str(uuid4()))
    with mock_server(answer) as (address, requests):
        variables = {
            "PREFECT_API_URL": f"http://{address}/api",
            "PREFECT_API_AUTH_STRING": "me:pw",
            "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
            "PREFECT_CLIENT_CSRF_SUPPORT_ENABLED": "false",
        }
        with start(folder, "python -m flows ui", **variables) as process:
            line = process.stdout.readline()
            process.terminate()
    assert line.startswith("Prefect UI") and "/api/flow_runs/filter" in requests
    assert not note.exists()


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

        edit(paths.root / "src/rst_coherence/evaluation/runs.py", "<f4", "<f8")
        assert "other rst_coherence code" in sh(paths.root, TRAIN, fails=True)
        assert survivor.poll() is None
