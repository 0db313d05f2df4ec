"""Where the workspace keeps Prefect's files, and starting the processes that outlive a stage."""

import os
import subprocess
import sys
from pathlib import Path


def _workspace() -> Path:
    """`dvc exp run --temp` works in a copy that it then deletes, and the runs must outlast it."""
    here, root = Path.cwd().resolve(), Path(os.environ.get("DVC_ROOT", ".")).resolve()
    return root if here.is_relative_to(root / ".dvc/tmp") else here


WORKSPACE = _workspace()
HOME = WORKSPACE / ".rst-coherence/prefect"


def start_detached(module: str, log: Path, *arguments: str) -> "subprocess.Popen[bytes]":
    path = filter(None, (str(WORKSPACE / "src"), os.environ.get("PYTHONPATH")))
    with log.open("wb") as stream:
        return subprocess.Popen(
            [sys.executable, "-m", module, *arguments],
            cwd=WORKSPACE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(path)},
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
            start_new_session=True,  # it must not get the stage's Ctrl-C
        )
