"""Interruptions, parent runs, servers and clusters, on real processes."""

import json
import os
import re
import shutil
import signal
import socket
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from pipeline.ingest import ingest
from pipeline.paths import Paths
from pipeline.punctuation import punctuation
from rst_coherence import RstCoherenceError
from rst_coherence.compute.cluster import ClusterPool
from rst_coherence.settings.load import load_settings
from tests.flows.workspaces import (
    edit,
    make_workspace,
    prefect_ui,
    processes_in,
    sh,
    start,
    wait_for,
)
from tests.samples import parse, prepare, train

TRAIN = "python -m flows train rst_t_ns_r"
SEEDS = 16
UI_URL = "http://127.0.0.1:1/prefect/"
RWLOCK = ".dvc/tmp/rwlock"
TINY_FLOW = """
import os
from pathlib import Path

from prefect import flow

from flows.runtime.batches import batches_of, task_runner
from flows.runtime.stage import post_table, reported, show
from flows.train import train_seeds
from pipeline.work import Work
from tiny import jobs

@flow(task_runner=task_runner())
@reported
def tiny(what):
    Path("pid").write_text(str(os.getpid()))
    work = what != "idles" and Work("units", getattr(jobs, what), range(5), max, 2, chunk_size=4)
    with batches_of(work) as batches:
        train_seeds.map(batches).result()
    post_table([{"best": 1}], what.replace("_", "-"), on_parent=True)
    show({"it": what})
"""
TINY_JOBS = """
import os, time
from pathlib import Path

def waits(units):
    Path("waiting").touch()
    while not Path("go").exists():
        time.sleep(0.1)
    return units

def dies_once(units):
    if len(units) == 1 and not Path("died").exists():
        Path("died").touch()
        os._exit(1)
    return units
"""
GATED_PARSER = """
import time
from pathlib import Path

from rst_coherence import Edu, Tree

class Gated:
    parsed = 0

    def parse(self, text):
        while self.parsed == 8 and Path("hold").exists():
            time.sleep(0.1)
        self.parsed += 1
        return Tree([Edu(text)], [])
"""
# With `; exit`, a shell stays between DVC and the stage.
TINY_STAGES = """
stages:
  idles: {cmd: python -m flows tiny idles, wdir: ..}
  works: {cmd: python -m flows tiny dies_once, wdir: ..}
  waits: {cmd: python -m flows tiny waits; exit, wdir: .., outs: [go]}
  first: {cmd: python -m flows tiny idles, wdir: .., outs: [pid]}
  fails: {cmd: exit 3, wdir: .., deps: [pid]}
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A workspace that is ready to train, and the predictions of an undisturbed run."""
    chosen = [f"train.seeds={SEEDS}", "train.epochs=50", "compute.workers=2"]
    folder = make_workspace(tmp_path_factory.mktemp("faults"), *chosen)
    (folder / "flows/tiny.py").write_text(TINY_FLOW)
    (folder / "tiny").mkdir()
    (folder / "tiny/jobs.py").write_text(TINY_JOBS)
    (folder / "tiny/dvc.yaml").write_text(TINY_STAGES)
    paths = Paths(folder)
    prepare(settings := load_settings(folder / "params.yaml"), paths)
    train(settings, paths, "rst_t_ns_r")
    with prefect_ui(folder) as listed:
        yield paths, paths.predictions("rst_t_ns_r").read_bytes(), listed


@pytest.fixture
def paths(study):
    """The workspace, with nothing that an earlier test left or changed."""
    paths = study[0]
    sh(paths.root, "git restore params.yaml src")
    for folder in (paths.cache("seeds"), paths.root / ".dvc/cache"):
        shutil.rmtree(folder, ignore_errors=True)
    for name in ("waiting", "go", "died", "pid", "tiny/dvc.lock", RWLOCK):
        (paths.root / name).unlink(missing_ok=True)
    paths.predictions("rst_t_ns_r").unlink(missing_ok=True)
    return paths


@pytest.fixture
def listed(study):
    """Lists only the runs of this test."""
    earlier = {run["id"] for run in study[2]("flow_runs")}

    def listed(kind):
        found = study[2](kind)
        return [each for each in found if earlier.isdisjoint([each["id"], each.get("flow_run_id")])]

    listed.api = study[2].api
    return listed


def finished(paths, kind="seeds"):
    return len(list(paths.cache(kind).glob("*/[!.]*")))


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


def wait_until_settled(listed):
    def unfinished(kind):
        return any(run["state_type"] in ("RUNNING", "PENDING") for run in listed(kind))

    wait_for(lambda: not unfinished("flow_runs") and not unfinished("task_runs"))


def ended_family(listed, output):
    """The parent run whose address was printed, and its stages' states."""
    (parent_id,) = re.findall(r"/flow-run/(\S+)", output)
    wait_until_settled(listed)
    (parent,) = [run for run in listed("flow_runs") if run["id"] == parent_id]
    tasks = {task["id"] for task in listed("task_runs") if task["flow_run_id"] == parent_id}
    stages = [run for run in listed("flow_runs") if run["parent_task_run_id"] in tasks]
    return parent, {run["name"].rpartition(":")[2]: run["state_type"] for run in stages}


@contextmanager
def mock_server(answer):
    """Yields its address. `answer(request, body)` gives a status and the bytes of some JSON."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            status, body = answer(self, self.rfile.read(int(self.headers["Content-Length"] or 0)))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PATCH = do_CONNECT = respond

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_training_after_ctrl_c_and_a_kill_gives_the_same_bytes(study, paths, listed):
    others = set(processes_in(paths.root))
    with start(paths.root, TRAIN) as process:
        process.wait_for(lambda: finished(paths))
        os.killpg(process.pid, signal.SIGINT)
        output = process.communicate(timeout=30)[0]
    assert process.returncode == 130 and output == "Stopped. Finished work is kept.\n", output
    before = finished(paths)
    with start(paths.root, TRAIN) as process:
        process.wait_for(lambda: finished(paths) > before)
        process.kill()
    wait_for(lambda: set(processes_in(paths.root)) <= others)
    assert (kept := finished(paths)) < SEEDS
    assert f"reused {kept}," in sh(paths.root, TRAIN)
    assert paths.predictions("rst_t_ns_r").read_bytes() == study[1]
    wait_until_settled(listed)
    states = sorted(run["state_type"] for run in listed("flow_runs") if run["name"] == "train")
    assert states == ["COMPLETED", "CRASHED", "CRASHED"]


def test_a_parse_runs_beside_another_workspace_and_resumes(paths, listed, tmp_path):
    folder = make_workspace(tmp_path, "parser.backend=gated:Gated", "compute.workers=1")
    (folder / "gated.py").write_text(GATED_PARSER)
    (folder / "hold").touch()
    other, settings = Paths(folder), load_settings(folder / "params.yaml")
    ingest(settings, other)
    punctuation(settings, other)
    with prefect_ui(folder) as listed_there, start(folder, "python -m flows parse") as process:
        process.wait_for(lambda: finished(other, "parses") == 8)
        assert "it idles" in sh(paths.root, "python -m flows tiny idles")
        process.terminate()
        assert process.communicate(timeout=60)[0].endswith("Stopped. Finished work is kept.\n")
        assert process.returncode == 143
        wait_until_settled(listed_there)
        states = [(run["name"], run["state_type"]) for run in listed_there("flow_runs")]
    assert states == [("parse", "CRASHED")]
    assert [run["name"] for run in listed("flow_runs")] == ["tiny"]
    assert parse(settings, other)["parsed anew"] == 16
    resumed = other.parses.read_bytes()
    other.parses.unlink()
    shutil.rmtree(other.cache("parses"))
    assert parse(settings, other)["parsed anew"] == 24 and other.parses.read_bytes() == resumed


def test_a_second_run_in_one_workspace_is_refused_and_harms_nothing(paths, listed):
    command = "dvc repro tiny/dvc.yaml:waits"
    with start(paths.root, command) as first:
        first.wait_for((paths.root / "waiting").exists)
        assert "is busy" in sh(paths.root, command, fails=True)
        (paths.root / "go").touch()
        output = first.communicate(timeout=120)[0]
    parent, stages = ended_family(listed, output)
    assert first.returncode == 0 and parent["state_type"] == stages["waits"] == "COMPLETED"


def test_plain_dvc_repro_is_one_run_that_shows_a_retry_and_passes_any_proxy(paths, listed):
    command, proxied = "dvc repro tiny/dvc.yaml:idles tiny/dvc.yaml:works", []
    with mock_server(lambda request, _: proxied.append(request) or (502, b"")) as proxy:
        proxies = {"http_proxy": f"http://{proxy}", "all_proxy": f"socks4://{proxy}"}
        output = sh(paths.root, command, no_proxy="[::1]", PREFECT_UI_URL=UI_URL, **proxies)
        parent, stages = ended_family(listed, output)
    assert f"Watch it at {UI_URL}runs/flow-run/" in output
    assert not proxied and "A worker process died" in output
    assert parent["state_type"] == "COMPLETED" and parent["parameters"]["command"] == command
    assert stages == {"idles": "COMPLETED", "works": "COMPLETED"}
    commit = sh(paths.root, "git rev-parse --short HEAD").strip()
    assert re.fullmatch(rf"[\d-]+ \d\d:\d\d:\d\d · gcdc · {commit}", parent["name"])

    def attempts():
        return {run["name"]: run["run_count"] for run in listed("task_runs")}.items()

    def logged():
        return {log["message"] for log in listed("logs") if log["flow_run_id"] == parent["id"]}

    wait_for(lambda: {("units 3–6", 1), ("unit 7", 2)} <= attempts())
    lines = {f"Command: {command}", "tiny/dvc.yaml:works: Done. it dies_once"}
    wait_for(lambda: lines <= logged())
    (table,) = [artifact for artifact in listed("artifacts") if artifact["key"] == "dies-once"]
    assert table["flow_run_id"] == parent["id"]


@pytest.mark.parametrize(
    ("command", "state"),
    [("dvc repro --force", "Ended"), ("rst-coherence run", "Failed")],
)
def test_a_run_that_stops_outside_any_flow_is_not_completed(paths, listed, command, state):
    output = sh(paths.root, f"{command} tiny/dvc.yaml:fails", fails=True)
    parent, _ = ended_family(listed, output)
    assert parent["state_name"] == state and parent["state_type"] != "COMPLETED"


@pytest.mark.parametrize(
    ("command", "number", "code"),
    [("rst-coherence run", signal.SIGINT, 130), ("dvc repro", signal.SIGTERM, -15)],
)
def test_a_signal_to_the_command_alone_stops_its_stage(paths, listed, command, number, code):
    with start(paths.root, f"{command} tiny/dvc.yaml:waits") as process:
        process.wait_for((paths.root / "waiting").exists)
        process.send_signal(number)
        output = process.communicate(timeout=120)[0]  # until the stage has closed it too
    assert process.returncode == code and "Stopped" in output and "Traceback" not in output, output
    parent, stages = ended_family(listed, output)
    assert parent["state_type"] == "CRASHED" and stages == {"waits": "CRASHED"}
    locks = json.loads((paths.root / RWLOCK).read_text())  # or DVC would refuse every later stage
    assert command == "dvc repro" or not any(locks.values())


def test_work_outlasts_an_outage_of_the_server_in_the_users_profile(paths, listed, tmp_path):
    refused, relay = [], httpx.Client(base_url=listed.api.removesuffix("/api"), trust_env=False)

    def answer(request, body):
        if request.headers["Authorization"] != "Basic bWU6cHc=" or request.headers["Upgrade"]:
            return 401, b"null"
        if (paths.root / "waiting").exists() and not (paths.root / "go").exists():
            refused.append(request.path)
            return 503, b"null"
        headers = {"Content-Type": "application/json"}
        response = relay.request(request.command, request.path, content=body, headers=headers)
        return response.status_code, response.content

    with relay, mock_server(answer) as address:
        (tmp_path / "profiles.toml").write_text(
            f'active = "mine"\n[profiles.mine]\nPREFECT_API_URL = "http://{address}/api"\n'
            'PREFECT_API_AUTH_STRING = "me:pw"\nPREFECT_CLIENT_MAX_RETRIES = 0\n'
        )
        with start(paths.root, "python -m flows tiny waits", PREFECT_HOME=str(tmp_path)) as process:
            process.wait_for(lambda: sum("artifacts" in path for path in refused) > 1)
            (paths.root / "go").touch()
            output = process.communicate(timeout=120)[0]
    assert process.returncode == 0 and "it waits" in output, output


def test_the_served_study_runs_with_parameters_after_dvc_was_killed_as_it_wrote(paths, listed):
    (paths.root / RWLOCK).parent.mkdir(exist_ok=True)
    (paths.root / RWLOCK).write_text("")
    with start(paths.root, "rst-coherence serve", PREFECT_RUNNER_POLL_FREQUENCY="1") as process:
        try:
            (deployment,) = process.wait_for(lambda: listed("deployments"))
            address = f"{listed.api}/deployments/{deployment['id']}/create_flow_run"
            parameters = {"stages": ["tiny/dvc.yaml:idles"], "force": True}
            run = httpx.post(address, json={"parameters": parameters}, trust_env=False).json()
            process.wait_for(
                lambda: any(r["deployment_id"] and r["end_time"] for r in listed("flow_runs"))
            )
            parent, stages = ended_family(listed, f"/flow-run/{run['id']}")
            assert parent["state_type"] == "COMPLETED" and stages == {"idles": "COMPLETED"}
        finally:
            process.terminate()


def test_a_schedule_that_is_not_one_is_named(paths):
    assert "'nightly' is not a" in sh(paths.root, "rst-coherence serve --cron nightly", fails=True)


def test_an_unreachable_prefect_server_or_scheduler_is_named(paths):
    address = free_address()
    output = sh(paths.root, TRAIN, fails=True, PREFECT_API_URL=f"http://{address}/api")
    assert f"No Prefect server answers at http://{address}" in output
    with pytest.raises(RstCoherenceError, match="cannot be used"):
        ClusterPool(len, "nonsense://")


def test_a_dask_cluster_that_grows_from_nothing_and_loses_a_worker(study, paths, tmp_path):
    from distributed import Client

    address = free_address()
    with ExitStack() as stack:

        def daemon(command):
            local = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
            process = stack.enter_context(start(tmp_path, f"{command} {local}"))
            stack.callback(process.kill)
            return process

        daemon(f"dask scheduler --port {address.split(':')[1]}")
        client = stack.enter_context(Client(address, set_as_default=False, timeout=60))
        edit(paths.root / "params.yaml", "scheduler: null", f"scheduler: tcp://{address}")
        with start(paths.root, TRAIN) as process:
            # Every seed is queued, which is what makes an adaptive cluster grow.
            process.wait_for(
                lambda: (
                    client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
                    > SEEDS
                )
            )
            worker = f"dask worker tcp://{address} --nthreads 1 --no-nanny"
            doomed, _ = daemon(worker), daemon(worker)
            process.wait_for(lambda: finished(paths) >= 3)
            doomed.kill()
            assert finished(paths) < SEEDS
            output = process.communicate(timeout=300)[0]
        assert process.returncode == 0, output
        assert paths.predictions("rst_t_ns_r").read_bytes() == study[1]

        edit(paths.root / "src/rst_coherence/evaluation/runs.py", "<f4", "<f8")
        assert "other rst_coherence code" in sh(paths.root, TRAIN, fails=True)
