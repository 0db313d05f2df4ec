"""`python -m flows STAGE [VARIANT]`, `python -m flows run` and `python -m flows ui`."""

import gc
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

gc.disable()  # imports make only lasting objects; a stage turns it on again after them

# The study's own copy of the library comes before any installed one.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))

if find_spec("prefect") is None:
    sys.exit(
        f"Error: {sys.executable} does not have rst-coherence's dependencies. Activate the "
        "environment that it is installed in (in a checkout: `source .venv/bin/activate`)."
    )
if len(sys.argv) < 2:
    sys.exit(__doc__)

from rst_coherence.compute.exits import exit_cleanly, stop_with_parent  # noqa: E402

is_fork = sys.argv[1] == "standby"
if is_fork:
    from flows.runtime.standby import stand_by

    stand_by(int(sys.argv[2]))

with exit_cleanly():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # our starter may be ignoring it
    stop_with_parent()
    if sys.argv[1] == "run":
        from flows.run import run

        run(*sys.argv[2:])
    elif sys.argv[1] == "ui":
        from flows.runtime.ui import serve_ui

        serve_ui()
    else:
        if not is_fork:
            from flows.runtime.handover import hand_over

            hand_over()
        from flows.runtime.launch import launch

        launch(*sys.argv[1:])
