import os
import shutil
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


@pytest.fixture(scope="session")
def need_tools():
    def need(*names):
        if missing := [name for name in names if not shutil.which(name)]:
            required = os.environ.get("RST_COHERENCE_REQUIRE_TOOLS")
            (pytest.fail if required else pytest.skip)(f"needs {', '.join(missing)}")

    return need


@pytest.fixture(autouse=True)
def own_score_cache(tmp_path_factory, monkeypatch):
    """No test reads the user's cached scores, or another test's."""
    monkeypatch.setenv("RST_COHERENCE_SCORE_CACHE", str(tmp_path_factory.mktemp("scores")))


@pytest.fixture(scope="session", autouse=True)
def only_our_own_services(tmp_path_factory):
    for name in ("PREFECT_API_URL", "PREFECT_API_KEY", "DOCKER_TLS_VERIFY"):
        os.environ.pop(name, None)
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))  # so with no profile
