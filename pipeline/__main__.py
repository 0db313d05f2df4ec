"""`python -m pipeline code` and `python -m pipeline inputs`: stages too quick to be flows."""

import signal

signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C during the imports leaves no traceback

import gc
import sys
from importlib import import_module
from pathlib import Path

gc.disable()  # it is short, and syntax trees keep the collector busy

# The study's own copy of the library comes before any installed one.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))

from pipeline.paths import Paths
from rst_coherence.compute.exits import exit_cleanly
from rst_coherence.settings.load import load_settings

if sys.argv[1:] not in (["code"], ["inputs"]):
    sys.exit(__doc__)
with exit_cleanly():
    getattr(import_module(f"pipeline.{sys.argv[1]}"), sys.argv[1])(load_settings(), Paths())
