import os
from pathlib import Path

import pytest
from hypothesis import settings

# Tests run side by side, so each keeps to one thread.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    folder = Path(os.environ.get("RST_COHERENCE_REFERENCE_DATA", "../shared/data")).resolve()
    if not folder.is_dir():
        pytest.skip("no reference data; set RST_COHERENCE_REFERENCE_DATA")
    return folder
