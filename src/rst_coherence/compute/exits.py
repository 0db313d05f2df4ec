"""Ending a command with a message in place of a traceback, whatever stops it."""

import errno
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rst_coherence.errors import RstCoherenceError, StoppedError

EXPECTED_ERRORS = (RstCoherenceError, OSError)
INTERRUPTED, TERMINATED = 130, 143  # the exit codes of Ctrl-C and SIGTERM
_signals_received: list[int] = []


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
    """For a program's main thread. Inside it, SIGTERM raises KeyboardInterrupt as Ctrl-C does."""
    _signals_received.clear()
    earlier_handlers = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM)}
    handle_signals()
    try:
        yield
    except BaseException as error:
        # After a signal any error is its consequence: other processes may have got it too.
        if _signals_received or isinstance(error, KeyboardInterrupt | StoppedError):
            kept = error if isinstance(error, StoppedError) else "Stopped. Finished work is kept."
            with suppress(OSError):  # whoever read the output may have gone
                print(kept, file=sys.stderr)
            sys.exit(TERMINATED if _signals_received[:1] == [signal.SIGTERM] else INTERRUPTED)
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        if isinstance(error, EXPECTED_ERRORS):
            sys.exit(f"Error: {explain(error)}")
        raise
    finally:
        signal.signal(signal.SIGINT, earlier_handlers[signal.SIGINT])
        if not _signals_received:
            signal.signal(signal.SIGTERM, earlier_handlers[signal.SIGTERM])


def handle_signals() -> None:
    """Call this again after a library has put its own handler in place."""

    def interrupt(number: int, _: object) -> None:
        _signals_received.append(number)
        # SIGTERM often comes twice, or after Ctrl-C, and must not cut the clearing up short.
        if number == signal.SIGINT or len(_signals_received) == 1:
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)  # also if our starter was ignoring it
    signal.signal(signal.SIGTERM, interrupt)
