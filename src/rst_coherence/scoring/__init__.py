"""Exported models that rate new texts."""
