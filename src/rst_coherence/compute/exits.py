"""Ending a command with a message in place of a traceback, whatever stops it."""

import _thread
import errno
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from rst_coherence.errors import RstCoherenceError, StoppedError

if TYPE_CHECKING:
    import psutil

EXPECTED_ERRORS = (RstCoherenceError, OSError)
INTERRUPTED, TERMINATED = 130, 143  # the exit codes of Ctrl-C and SIGTERM
_POLL_SECONDS, _CLEAR_UP_SECONDS = 0.2, 30
_terminated = threading.Event()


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
    _terminated.clear()
    earlier_handler = signal.getsignal(signal.SIGTERM)
    handle_sigterm()
    try:
        yield
    except BaseException as error:
        # After SIGTERM any error is its consequence: other processes may have got it too.
        if _terminated.is_set() or isinstance(error, KeyboardInterrupt | StoppedError):
            kept = error if isinstance(error, StoppedError) else "Stopped. Finished work is kept."
            with suppress(OSError):  # whoever read the output may have gone
                print(kept, file=sys.stderr)
            sys.exit(TERMINATED if _terminated.is_set() else INTERRUPTED)
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        if isinstance(error, EXPECTED_ERRORS):
            sys.exit(f"Error: {explain(error)}")
        raise
    finally:
        if not _terminated.is_set():
            signal.signal(signal.SIGTERM, earlier_handler)


def was_terminated() -> bool:
    return _terminated.is_set()


def handle_sigterm() -> None:
    """Call this again after a library has put its own handler in place."""

    def interrupt(*_: object) -> None:
        if not _terminated.is_set():  # it often comes twice, and must not cut the clearing up short
            _terminated.set()
            raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)


def stop_with_parent() -> None:
    """Act as on SIGTERM once this process's parent ends, or the DVC that started it."""
    from rst_coherence.compute.processes import dvc_process, has_ended, parent_process

    def watch(owners: "list[psutil.Process]") -> None:
        while not any(map(has_ended, owners)):
            time.sleep(_POLL_SECONDS)
        if not _terminated.is_set():
            _signal_main_thread()
        time.sleep(_CLEAR_UP_SECONDS)
        os._exit(TERMINATED)  # compiled code does not notice signals

    owners = [process for process in (parent_process(), dvc_process()) if process]
    threading.Thread(target=watch, args=(owners,), daemon=True).start()


def _signal_main_thread() -> None:
    if sys.platform == "win32":
        _thread.interrupt_main(signal.SIGTERM)
    else:  # a real signal also ends a wait
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
