"""The release. Its own file, so that a stage can depend on it alone."""

__version__ = "0.3.0"
