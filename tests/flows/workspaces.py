"""Running the real commands in a workspace, as a user would."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

from rst_coherence.workspace.create import create_workspace
from tests.samples import only, write_gcdc


def environment(**more):
    return os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        **more,
    }


def start(folder, command, **variables):
    return subprocess.Popen(
        command.split(),
        cwd=folder,
        env=environment(**variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def sh(folder, command, fails=False, **variables):
    with start(folder, command, **variables) as process:
        output = process.communicate(timeout=600)[0]
    assert bool(process.returncode) == fails and "Traceback" not in output, output
    return output


def stages_run(output):
    return re.findall(r"Running stage '(.*)':", output)


def make_workspace(parent, *assignments):
    inputs = write_gcdc(parent / "raw données", domains=("Enron", "Yelp"))
    chosen = [
        *only("length", "rst_t_ns_r"),
        "train.seeds=2",
        "train.learning_rate=0.01",
        "model.hidden_size=16",
    ]
    create_workspace(parent / "my study", "demo", [*inputs, *chosen, *assignments])
    return parent / "my study"


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


def processes_in(folder):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd() == str(folder):
                found.append(process)
    return found


@contextmanager
def prefect_ui(folder):
    """Yields a function that lists flow_runs, task_runs, logs or artifacts. It has the `api`."""
    with start(folder, "rst-coherence ui") as process, httpx.Client(trust_env=False) as client:
        try:
            origin = re.search(r"(http://127.0.0.1:\d+)/v2/", process.stdout.readline())[1]

            def listed(kind):
                return client.post(f"{listed.api}/{kind}/filter", json={}).json()

            listed.api = f"{origin}/api"
            yield listed
        finally:
            process.terminate()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
