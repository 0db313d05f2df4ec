"""Ending a command with a message in place of a traceback."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rst_coherence.errors import RstCoherenceError

EXPECTED_ERRORS = (RstCoherenceError, OSError)


def explain(error: BaseException) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return (
            "The disk is full. Free some space (`rst-coherence cache` and `dvc gc -w` may help) "
            "and run again: finished work is kept."
        )
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)


@contextmanager
def exit_cleanly() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        sys.exit(1)
    except EXPECTED_ERRORS as error:
        sys.exit(f"Error: {explain(error)}")
    except KeyboardInterrupt:
        print("Stopped. Finished work is kept.", file=sys.stderr)
        sys.exit(130)
