"""Coherence models. Each subpackage with a family.py is a family."""
