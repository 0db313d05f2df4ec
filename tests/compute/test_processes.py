import subprocess
import sys

import psutil
import pytest

from rst_coherence.compute import processes

# As DVC does, it ignores SIGINT only while its stage runs, and then has its files to rewrite.
RUNS_A_STAGE = """
import signal, subprocess, time
stage = subprocess.Popen(["sleep", "60"])
signal.signal(signal.SIGINT, signal.SIG_IGN)
print(flush=True)
stage.wait()
signal.signal(signal.SIGINT, signal.SIG_DFL)
time.sleep(1.5)
"""
HASHES = """
import signal, time
signal.signal(signal.SIGINT, signal.SIG_DFL)
print(flush=True)
time.sleep(60)
"""


@pytest.mark.parametrize(
    ("program", "grace", "code"), [(RUNS_A_STAGE, 10, 0), (HASHES, 1, -2)], ids=["stage", "alone"]
)
def test_dvc_is_interrupted_only_if_it_has_no_stage_to_stop(monkeypatch, program, grace, code):
    monkeypatch.setattr(processes, "_DVC_GRACE_SECONDS", grace)
    with psutil.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as dvc:
        dvc.stdout.readline()
        processes.stop_dvc(dvc)
        assert dvc.wait() == code
