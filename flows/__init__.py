"""Prefect flows, one a stage."""
