"""Seeded runs of a variant under an evaluation protocol."""
