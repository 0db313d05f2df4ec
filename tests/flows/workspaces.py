"""Running the real commands in a workspace, as a user would."""

import os
import re
import signal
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


class Command(subprocess.Popen):
    def wait_for(self, condition):
        """Fails with the command's output if that ends first."""

        def holds():
            has_ended, result = self.poll() is not None, condition()
            assert result or not has_ended, f"{self.args} exited with {self.returncode}"
            return result

        return wait_for(holds)

    def __exit__(self, kind, error, traceback):
        """A failed test shows the output, and leaves nothing running."""
        if error:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            with suppress(subprocess.TimeoutExpired, ValueError):  # ValueError: it was read already
                error.add_note(f"The output of {self.args}:\n{self.communicate(timeout=10)[0]}")
        super().__exit__(kind, error, traceback)


def start(folder, command, **variables):
    return Command(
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
    """A cheap condition is tried often, so that a test can act on it before the work moves on."""
    deadline = time.monotonic() + seconds
    while True:
        began = time.monotonic()
        if result := condition():
            return result
        assert began < deadline, f"It did not hold within {seconds} seconds"
        time.sleep(min(0.3, 0.01 + 20 * (time.monotonic() - began)))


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
            line = process.stdout.readline()
            origin = re.search(r"(http://127.0.0.1:\d+)/v2/", line)
            assert origin, line

            def listed(kind):
                found, address = [], f"{listed.api}/{kind}/filter"
                while page := client.post(address, json={"offset": len(found)}, timeout=60).json():
                    assert isinstance(page, list), page
                    found += page
                return found

            listed.api = f"{origin[1]}/api"
            yield listed
        finally:
            process.terminate()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
