"""Parsed documents: what every model reads."""
