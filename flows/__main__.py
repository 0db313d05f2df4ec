"""`python -m flows STAGE [VARIANT]`, `python -m flows run` and `python -m flows ui`."""

import sys
from importlib.util import find_spec
from pathlib import Path

# The study's own copy of the library comes before any installed one.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))

if find_spec("prefect") is None:
    sys.exit(
        f"Error: {sys.executable} does not have rst-coherence's dependencies. Activate the "
        "environment that it is installed in (in a checkout: `source .venv/bin/activate`)."
    )
if len(sys.argv) < 2:
    sys.exit(__doc__)

from flows.runtime.launch import launch
from rst_coherence.compute.exits import exit_cleanly

with exit_cleanly():
    launch(*sys.argv[1:])
