"""Errors whose message is written for the user; commands print them without a traceback."""


class RstCoherenceError(Exception):
    """Base of every expected failure. The message says what is wrong, where, and what to do."""


class InputError(RstCoherenceError):
    """A file or text that cannot be used as it is."""


class SettingsError(RstCoherenceError):
    """A setting that is unknown or has a wrong value."""


class UnavailableError(RstCoherenceError):
    """Something outside the workspace is missing or not answering. Never cached."""
