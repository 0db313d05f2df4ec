"""Protocols, runs, metrics, intervals and comparisons. Arrays are seeds x documents."""
