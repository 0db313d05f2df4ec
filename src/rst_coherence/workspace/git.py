"""Running git in a workspace."""

import os
import subprocess
from pathlib import Path

from rst_coherence.errors import InputError


def git(folder: Path, *arguments: str, **variables: str) -> str:
    done = subprocess.run(
        ["git", *arguments], cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    if done.returncode:
        raise InputError(f"git {arguments[0]} did not finish:\n{done.stdout}{done.stderr}".strip())
    return done.stdout.strip()
