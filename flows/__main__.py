"""`python -m flows STAGE [VARIANT]`, or `python -m flows` with `run`, `serve` or `ui`."""

import signal

signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C during the imports leaves no traceback

import gc
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

gc.disable()  # imports make only lasting objects

# The study's own copy of the library comes before any installed one.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))

if find_spec("prefect") is None:
    sys.exit(
        f"Error: {sys.executable} does not have rst-coherence's dependencies. Activate the "
        "environment that it is installed in (in a checkout: `source .venv/bin/activate`)."
    )
if len(sys.argv) < 2:
    sys.exit(__doc__)

# Prefect reads these as it is imported.
os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
os.environ.setdefault("PREFECT_LOGGING_LOGGERS_PREFECT_TASK_RUNS_LEVEL", "WARNING")
os.environ["PREFECT_TASKS_DEFAULT_NO_CACHE"] = "true"  # DVC and the work cache decide what runs
os.environ["PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY"] = "false"
os.environ["DO_NOT_TRACK"] = "1"

from flows.runtime.launch import run_stage, serve_ui
from flows.steps import STEPS, step_flow
from rst_coherence.compute.exits import exit_cleanly
from rst_coherence.compute.workers import collect_seldom

collect_seldom()
with exit_cleanly():
    command, *arguments = sys.argv[1:]
    if command == "ui":
        serve_ui()
    elif command in ("run", "serve", "follow"):
        resolve_name(f"flows.study:{command}")(*arguments)
    elif find_spec(f"flows.{command}"):
        run_stage(resolve_name(f"flows.{command}:{command}"), *arguments)
    elif command in STEPS:
        run_stage(step_flow(command))
    else:
        sys.exit(__doc__)
gc.freeze()  # or Python would spend a second collecting on its way out
