"""Prefect flows, one per stage."""
