"""Errors whose message is written for the user; commands print them without a traceback."""


def printable(text: str) -> str:
    """With control characters spelled out, since a terminal would obey them. Lines are kept."""
    return "".join(c if c.isprintable() or c in "\n\t\u00a0\u202f" else repr(c)[1:-1] for c in text)


class RstCoherenceError(Exception):
    """Base of every expected failure. The message says what is wrong, where, and what to do."""

    def __str__(self) -> str:
        return printable(super().__str__())  # it often quotes names from a user's file


class InputError(RstCoherenceError):
    """A file or text that cannot be used as it is."""


class SettingsError(RstCoherenceError):
    """A setting that is unknown or has a wrong value."""


class UnavailableError(RstCoherenceError):
    """Something outside the workspace is missing or not answering. Never cached."""


class StoppedError(RstCoherenceError):
    """Ctrl-C, in a command that can say just what was kept."""


class WorkerLostError(UnavailableError):
    """A worker process or container died. The same work may succeed in a new one."""
